/** Reads Cassandra and ScyllaDB over CQL: sessions, the schema, paging and token ranges. */
package io.tailrace.cql;
