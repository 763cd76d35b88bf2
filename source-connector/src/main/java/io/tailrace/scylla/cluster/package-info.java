/** Queries to ScyllaDB, and what it says of tables, their CDC options and their streams. */
package io.tailrace.scylla.cluster;
