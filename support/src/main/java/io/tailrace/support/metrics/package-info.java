/**
 * The {@code /metrics} and {@code /health} endpoints, counters, and logs that do not flood.
 * <p>May use: support.clocks, support.settings, core.*.
 */
package io.tailrace.support.metrics;
