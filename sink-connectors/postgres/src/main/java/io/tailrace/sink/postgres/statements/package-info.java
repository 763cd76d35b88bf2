/**
 * Encodes rows, and stores and deletes them in SQL without merging different keys.
 * <p>May use: sink.postgres.catalog, sink.postgres.jdbc, sink.postgres.settings, sink.common.*.
 */
package io.tailrace.sink.postgres.statements;
