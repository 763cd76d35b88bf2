/**
 * Writes a batch to one table: migrates it, takes its lock, and finds the rows that Postgres refuses.
 * <p>May use: sink.postgres.catalog, sink.postgres.jdbc, sink.postgres.migration, sink.postgres.settings,
 * sink.postgres.statements, sink.common.*.
 */
package io.tailrace.sink.postgres.write;
