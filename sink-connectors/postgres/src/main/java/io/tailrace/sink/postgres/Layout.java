package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.RowShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the sink has made of one table, and from which definitions. It is stored beside the table as JSON, so a change
 * to these records is a new {@link #FORMAT}.
 *
 * @param source the Cassandra table that fills it
 * @param userTable the table's oid if a user made it, so that their next table of that name starts afresh; or 0
 * @param retired in a history, the columns that hold the values of a name's earlier types
 * @param dropped the time of the last known drop of each CQL name
 * @param omitted the Postgres names of the columns that the table lacks and is not to be given
 * @param exclusions of each CQL name that was ever kept from capture, where the table keeps old rows
 */
record Layout(
        String source,
        Mode mode,
        long userTable,
        KeyForm form,
        List<Column> key,
        List<Column> values,
        List<Column> retired,
        Map<String, Long> dropped,
        Set<String> omitted,
        Map<String, Exclusion> exclusions) {
    /** Covers this JSON, the bookkeeping tables, and how keys are hashed. */
    static final int FORMAT = 2;

    /**
     * A column in Postgres.
     *
     * @param name its CQL name
     * @param target its Postgres name
     * @param type the type that the sink would give it
     * @param matchedAsText whether it is a key column in which Postgres takes for equal what Cassandra tells apart
     */
    record Column(String name, String target, String type, long definedAt, boolean matchedAsText) {
        String quoted() {
            return Names.quote(target);
        }

        Column at(String otherTarget) {
            return new Column(name, otherTarget, type, definedAt, matchedAsText);
        }
    }

    /** @param since the row version at which the column was last seen to leave capture, or to return */
    record Exclusion(boolean holds, long since) {}

    /** With a key and nothing else. */
    static Layout first(String source, Mode mode, long userTable, RowShape shape, @Nullable Layout earlier) {
        return new Layout(
                source,
                mode,
                userTable,
                KeyForm.of(shape, earlier),
                LayoutMerge.keyOf(shape),
                List.of(),
                List.of(),
                Map.of(),
                earlier == null ? Set.of() : earlier.omitted,
                Map.of());
    }

    Layout omitting(Set<String> targets) {
        return new Layout(source, mode, userTable, form, key, values, retired, dropped, targets, exclusions);
    }

    Layout with(Map<String, Exclusion> others) {
        return new Layout(source, mode, userTable, form, key, values, retired, dropped, omitted, others);
    }

    boolean madeBySink() {
        return userTable == 0;
    }

    boolean hasKeyOf(RowShape shape) {
        return form.signature() != null
                ? form.signature().equals(KeyForm.signatureOf(shape))
                : types(key).equals(types(LayoutMerge.keyOf(shape)));
    }

    /** Whether the shape is of a table that took this one's name, with another key. A tombstone never shows that. */
    boolean givesWayTo(RowShape shape) {
        return !hasKeyOf(shape) && shape.key().stream().anyMatch(column -> column.definedAt() > keyDefinedAt());
    }

    /** {@link Long#MIN_VALUE} while only tombstones have come. */
    long keyDefinedAt() {
        return key.stream().mapToLong(Column::definedAt).max().orElseThrow();
    }

    /** Whether values of this definition are gone. Those of a history never are. */
    boolean wasDroppedSince(String name, long definedAt) {
        Long droppedAt = dropped.get(name);
        return mode != Mode.HISTORY && droppedAt != null && droppedAt >= definedAt;
    }

    boolean excludes(String name) {
        Exclusion exclusion = exclusions.get(name);
        return exclusion != null && exclusion.holds();
    }

    List<Column> valuesAndRetired() {
        return Stream.concat(values.stream(), retired.stream()).toList();
    }

    /** The columns that can still be given values. */
    List<Column> wanted() {
        return valuesAndRetired().stream()
                .filter(column -> !wasDroppedSince(column.name(), column.definedAt()))
                .toList();
    }

    /** The columns that tell the table's rows apart. */
    List<String> uniqueColumns(boolean withSpelling) {
        List<String> columns = new ArrayList<>(key.stream().map(Column::target).toList());
        if (withSpelling) {
            columns.add(Names.SPELLING);
        }
        if (mode == Mode.HISTORY) {
            columns.add(Names.ROW_VERSION);
        }
        return columns;
    }

    String keyNames(boolean withSpelling) {
        return uniqueColumns(withSpelling).stream().map(Names::quote).collect(joining(", ", "(", ")"));
    }

    private static List<String> types(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }
}
