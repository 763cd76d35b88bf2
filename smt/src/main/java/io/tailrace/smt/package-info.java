/** The Unwrap transform, which replaces an event's envelope with its row. */
package io.tailrace.smt;
