package io.tailrace.core.types;

import java.util.Locale;

/**
 * A column of a table.
 *
 * @param position its place in the partition key or among the clustering columns; -1 for other columns
 * @param definedAt when it got this name and type, in microseconds: the write time of its row in {@code
 *     system_schema.columns}, or of a user type in it if that is later. All nodes agree on it.
 */
public record Column(String name, CqlType type, Kind kind, int position, boolean descending, long definedAt) {
    public enum Kind {
        PARTITION_KEY,
        CLUSTERING,
        STATIC,
        REGULAR;

        /** As {@code system_schema.columns} spells it. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public static Kind ofLabel(String label) {
            return valueOf(label.toUpperCase(Locale.ROOT));
        }
    }

    public boolean isKey() {
        return kind == Kind.PARTITION_KEY || kind == Kind.CLUSTERING;
    }
}
