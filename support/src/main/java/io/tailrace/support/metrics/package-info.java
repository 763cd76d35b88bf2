/** The {@code /metrics} and {@code /health} endpoints, counters, and logs that do not flood. */
package io.tailrace.support.metrics;
