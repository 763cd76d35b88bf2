/**
 * The Unwrap transform, which replaces an event's envelope with its row.
 * <p>May use: events.*.
 */
package io.tailrace.smt;
