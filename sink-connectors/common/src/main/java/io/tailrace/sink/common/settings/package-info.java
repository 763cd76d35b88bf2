/**
 * The settings that every sink has, and the checks of a connector's configuration.
 * <p>May use: sink.common.rows, support.*.
 */
package io.tailrace.sink.common.settings;
