/**
 * Creates and alters a table so that it can hold the events at hand.
 * <p>May use: sink.postgres.catalog, sink.postgres.jdbc, sink.postgres.settings, sink.common.*.
 */
package io.tailrace.sink.postgres.migration;
