/**
 * What a table is: its columns in Postgres's catalog, the layout that the sink stores for it, and its types.
 * <p>May use: sink.postgres.jdbc, sink.postgres.settings, events.*, sink.common.*.
 */
package io.tailrace.sink.postgres.catalog;
