/**
 * Splits a poll into writes, and runs large ones in the background.
 *
 * <p>May use: sink.common.assignment, sink.common.rows, sink.common.settings, sink.common.spi, avro, events.*.
 */
package io.tailrace.sink.common.write;
