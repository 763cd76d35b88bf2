/**
 * What replays and sweeps need: the state table, a table's incarnation, and listing and removing rows.
 * <p>May use: core.tables, sink.postgres.catalog, sink.postgres.jdbc, sink.postgres.settings, sink.postgres.statements,
 * sink.common.*.
 */
package io.tailrace.sink.postgres.healing;
