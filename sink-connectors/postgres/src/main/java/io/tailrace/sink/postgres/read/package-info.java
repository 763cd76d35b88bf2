/** Reads a table back for comparison with its source. */
package io.tailrace.sink.postgres.read;
