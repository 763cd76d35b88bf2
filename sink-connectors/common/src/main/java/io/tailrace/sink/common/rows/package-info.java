/**
 * Reads Connect's records as row events, and gives their values the forms that sinks store.
 * <p>May use: avro, events.*.
 */
package io.tailrace.sink.common.rows;
