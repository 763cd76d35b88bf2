package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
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
public record TargetLayout(
        String source,
        TableMode mode,
        long userTable,
        KeyForm form,
        List<Column> key,
        List<Column> values,
        List<Column> retired,
        Map<String, Long> dropped,
        Set<String> omitted,
        Map<String, Exclusion> exclusions) {
    /** Covers this JSON, the bookkeeping tables, and how keys are hashed. */
    public static final int FORMAT = 2;

    /**
     * A column in Postgres.
     *
     * @param name its CQL name
     * @param target its Postgres name
     * @param type the type that the sink would give it
     * @param matchedAsText whether it is a key column in which Postgres takes for equal what Cassandra tells apart
     */
    public record Column(String name, String target, String type, long definedAt, boolean matchedAsText) {
        public String quoted() {
            return SqlNames.quote(target);
        }

        public Column at(String otherTarget) {
            return new Column(name, otherTarget, type, definedAt, matchedAsText);
        }
    }

    /** @param since the row version at which the column was last seen to leave capture, or to return */
    public record Exclusion(boolean holds, long since) {}

    /** With a key and nothing else. */
    public static TargetLayout first(
            String source, TableMode mode, long userTable, RowShape shape, @Nullable TargetLayout earlier) {
        return new TargetLayout(
                source,
                mode,
                userTable,
                KeyForm.of(shape, earlier),
                keyOf(shape),
                List.of(),
                List.of(),
                Map.of(),
                earlier == null ? Set.of() : earlier.omitted,
                Map.of());
    }

    public TargetLayout omitting(Set<String> targets) {
        return new TargetLayout(source, mode, userTable, form, key, values, retired, dropped, targets, exclusions);
    }

    public TargetLayout with(Map<String, Exclusion> others) {
        return new TargetLayout(source, mode, userTable, form, key, values, retired, dropped, omitted, others);
    }

    public boolean isFor(TargetTable target, TableMode wanted) {
        return source.equals(target.source().toString()) && mode == wanted;
    }

    /** Harmless: the rows of two tables, or of two modes, would overwrite each other. */
    public void requireFor(TargetTable target, TableMode wanted) {
        if (!isFor(target, wanted)) {
            throw new TableBlockedException(target.quoted() + " already holds " + source + " in the mode "
                    + mode.label() + ". Change " + PostgresSettings.TABLE_NAME + ", or drop that table.");
        }
    }

    /** The Postgres names that are omitted so far, and those of the wanted columns that the table lacks. */
    public Set<String> lacking(Predicate<Column> isThere) {
        Set<String> lacking = new HashSet<>(omitted);
        wanted().stream().filter(isThere.negate()).forEach(column -> lacking.add(column.target()));
        return lacking;
    }

    public boolean madeBySink() {
        return userTable == 0;
    }

    public boolean hasKeyOf(RowShape shape) {
        return form.signature() != null
                ? form.signature().equals(KeySignatures.of(shape))
                : types(key).equals(types(keyOf(shape)));
    }

    /** Whether the shape is of a table that took this one's name, with another key. A tombstone never shows that. */
    public boolean givesWayTo(RowShape shape) {
        return !hasKeyOf(shape) && shape.key().stream().anyMatch(column -> column.definedAt() > keyDefinedAt());
    }

    /** {@link Long#MIN_VALUE} while only tombstones have come. */
    public long keyDefinedAt() {
        return key.stream().mapToLong(Column::definedAt).max().orElseThrow();
    }

    /** Whether values of this definition are gone. Those of a history never are. */
    public boolean wasDroppedSince(String name, long definedAt) {
        Long droppedAt = dropped.get(name);
        return mode != TableMode.HISTORY && droppedAt != null && droppedAt >= definedAt;
    }

    public boolean excludes(String name) {
        Exclusion exclusion = exclusions.get(name);
        return exclusion != null && exclusion.holds();
    }

    public List<Column> valuesAndRetired() {
        return Stream.concat(values.stream(), retired.stream()).toList();
    }

    /** The columns that can still be given values. */
    public List<Column> wanted() {
        return valuesAndRetired().stream()
                .filter(column -> !wasDroppedSince(column.name(), column.definedAt()))
                .toList();
    }

    /** The columns that tell the table's rows apart. */
    public List<String> uniqueColumns(boolean withSpelling) {
        List<String> columns = new ArrayList<>(key.stream().map(Column::target).toList());
        if (withSpelling) {
            columns.add(SqlNames.SPELLING);
        }
        if (mode == TableMode.HISTORY) {
            columns.add(SqlNames.ROW_VERSION);
        }
        return columns;
    }

    public String keyNames(boolean withSpelling) {
        return uniqueColumns(withSpelling).stream().map(SqlNames::quote).collect(joining(", ", "(", ")"));
    }

    public static List<Column> keyOf(RowShape shape) {
        return shape.key().stream().map(TargetLayout::keyColumn).toList();
    }

    static Column keyColumn(SourceColumn source) {
        String type = PostgresTypes.type(source.schema(), true);
        // Cassandra compares partition keys by their bytes, and sorts -0.0 before 0.0.
        boolean asText = type.startsWith("real")
                || type.startsWith("double")
                || (source.inPartitionKey() && (type.startsWith("numeric") || type.equals("jsonb")));
        return new Column(source.name(), SqlNames.column(source.name()), type, source.definedAt(), asText);
    }

    private static List<String> types(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }
}
