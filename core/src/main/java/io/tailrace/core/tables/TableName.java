package io.tailrace.core.tables;

import org.jspecify.annotations.Nullable;

/** A table's keyspace and name, unquoted. */
public record TableName(String keyspace, String table) {
    /** Several maps are asked for each change, and a record's own methods are slow without the optimizing compiler. */
    @Override
    public int hashCode() {
        return 31 * keyspace.hashCode() + table.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName that && keyspace.equals(that.keyspace) && table.equals(that.table);
    }

    @Override
    public String toString() {
        return keyspace + "." + table;
    }
}
