package io.tailrace.agent.tables;

import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a table's changes hide, and how.
 *
 * @param collections those of the columns whose elements go by digests
 * @param secret the id of the secret behind those digests; empty without any
 */
public record Concealment(Set<String> columns, Set<String> collections, String secret) {
    static final Concealment NONE = new Concealment(Set.of(), Set.of(), "");

    public static Concealment of(TableDefinition table, String secret) {
        Set<String> collections = Stream.concat(
                        table.columns().stream()
                                .filter(column -> column.type().isMultiCell())
                                .map(Column::name),
                        table.dropped().stream()
                                .filter(column -> column.type().isMultiCell())
                                .map(DroppedColumn::name))
                .filter(table.excluded()::contains)
                .collect(Collectors.toSet());
        return new Concealment(table.excluded(), collections, collections.isEmpty() ? "" : secret);
    }

    /** Whether only a resync can bring the copies from an earlier concealment to this one. */
    boolean needsResyncAfter(Concealment earlier, TableCapture.Stage stage) {
        if (!columns.containsAll(earlier.columns)) {
            return true;
        }
        if (stage instanceof TableCapture.Snapshot) {
            // It would go on under the definition that it began with.
            return !equals(earlier);
        }
        // A removal would not find the element that it removes.
        boolean digestsDiffer = !collections.equals(earlier.collections) || !secret.equals(earlier.secret);
        return digestsDiffer && !(stage instanceof TableCapture.Backlog);
    }
}
