package io.tailrace.sink.common.rows;

/** A table in Cassandra, by its real names. */
public record SourceTable(String keyspace, String name) {
    @Override
    public String toString() {
        return keyspace + "." + name;
    }
}
