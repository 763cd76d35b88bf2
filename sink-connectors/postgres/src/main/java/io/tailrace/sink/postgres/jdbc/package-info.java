/** Connections and transactions, and what their failures mean. */
package io.tailrace.sink.postgres.jdbc;
