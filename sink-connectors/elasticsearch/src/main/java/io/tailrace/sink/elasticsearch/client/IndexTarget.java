package io.tailrace.sink.elasticsearch.client;

/**
 * Where a table's rows go.
 *
 * @param name of an index or an alias, as the settings spell it; it may be no valid name
 * @param table as keyspace.table
 */
public record IndexTarget(String name, String table) {
    /** No table's name has a slash. */
    public static IndexTarget parse(String text) {
        int slash = text.lastIndexOf('/');
        return new IndexTarget(text.substring(0, slash), text.substring(slash + 1));
    }

    /** The table's alone, for when the name is invalid or another table has it. */
    public String spareName() {
        return IndexNames.derive(name, table);
    }

    @Override
    public String toString() {
        return name + "/" + table;
    }
}
