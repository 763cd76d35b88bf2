/**
 * Reads Cassandra and ScyllaDB over CQL: sessions, the schema, paging and token ranges.
 * <p>May use: core.*, support.*.
 */
package io.tailrace.cql;
