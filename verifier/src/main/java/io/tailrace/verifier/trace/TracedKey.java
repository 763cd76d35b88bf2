package io.tailrace.verifier.trace;

import static java.util.stream.Collectors.joining;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.source.KeyParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A primary key as a user types it. */
public final class TracedKey {
    private TracedKey() {}

    /**
     * The partition key alone names the row that SELECT shows for a partition with only static columns.
     *
     * @throws SetupException if no row of the table can have that key
     */
    public static RowImage parse(TableDefinition table, List<String> typed) {
        List<Column> key = table.primaryKey();
        List<@Nullable String> parts = new ArrayList<>(typed);
        if (!table.columns(Column.Kind.STATIC).isEmpty()
                && typed.size() == table.columns(Column.Kind.PARTITION_KEY).size()) {
            parts.addAll(Collections.nCopies(key.size() - typed.size(), null));
        }
        String columns = key.stream()
                .map(column -> column.name() + " " + column.type().toCql())
                .collect(joining(", "));
        if (parts.size() != key.size()) {
            throw new SetupException("Give one value for each of (" + columns + "), in that order.");
        }
        try {
            RowImage row = KeyParser.parse(table, parts);
            RowWriter.requireKey(table, row);
            return row;
        } catch (IllegalArgumentException e) {
            throw new SetupException("That key does not fit (" + columns
                    + "). Write each value without quotes, a timestamp as 2026-01-31T08:00:00Z and a blob in Base64.");
        }
    }
}
