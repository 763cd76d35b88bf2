/**
 * Connections and transactions, and what their failures mean.
 * <p>May use: sink.postgres.settings, sink.common.*, support.*.
 */
package io.tailrace.sink.postgres.jdbc;
