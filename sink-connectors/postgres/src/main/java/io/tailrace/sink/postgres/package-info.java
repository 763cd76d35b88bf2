/**
 * The Postgres sink: its connector and task, and the writer, store and reader of its target.
 * <p>May use: sink.postgres.catalog, sink.postgres.healing, sink.postgres.jdbc, sink.postgres.migration,
 * sink.postgres.read, sink.postgres.settings, sink.postgres.write, sink.common.*.
 */
package io.tailrace.sink.postgres;
