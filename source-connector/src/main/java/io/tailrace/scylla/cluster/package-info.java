/**
 * Queries to ScyllaDB, and what it says of tables, their CDC options and their streams.
 * <p>May use: scylla.config, scylla.task, core.*, cql, pipeline.*, support.*.
 */
package io.tailrace.scylla.cluster;
