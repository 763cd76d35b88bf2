/**
 * The transforms: Unwrap replaces an event's envelope with its row, and Select chooses rows and columns.
 *
 * <p>May use: smt.select, avro, events.*, registry, support.*.
 */
package io.tailrace.smt;
