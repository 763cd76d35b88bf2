/**
 * Reads a table back for comparison with its source.
 * <p>May use: sink.postgres.catalog, sink.postgres.jdbc, sink.postgres.settings, sink.postgres.statements,
 * sink.common.*.
 */
package io.tailrace.sink.postgres.read;
