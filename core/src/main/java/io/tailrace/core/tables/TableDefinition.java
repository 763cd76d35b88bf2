package io.tailrace.core.tables;

import io.tailrace.core.merge.CellFilter;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.CqlTypeParser;
import io.tailrace.core.types.NativeType;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What is known of one table's schema. Nodes learn of changes at different moments, so definitions {@link #merge} in
 * any order, like data.
 *
 * @param columns the partition key, the clustering columns, then the others by name; the constructor sorts them
 * @param excluded the names of columns, dropped ones too, whose values stay on the node; see {@link #conceal}
 * @param definedAt the write time of {@code gc_grace_seconds} in {@code system_schema.tables}
 */
public record TableDefinition(
        TableName name,
        UUID id,
        List<Column> columns,
        List<DroppedColumn> dropped,
        Set<String> excluded,
        int gcGraceSeconds,
        long definedAt) {

    private static final Comparator<Column> COLUMN_ORDER = Comparator.<Column, Column.Kind>comparing(
                    column -> column.isKey() ? column.kind() : Column.Kind.REGULAR)
            .thenComparingInt(Column::position)
            .thenComparing(Column::name);

    public TableDefinition {
        Map<String, Long> droppedAt =
                dropped.stream().collect(Collectors.toMap(DroppedColumn::name, DroppedColumn::definedAt));
        columns = columns.stream()
                .filter(column ->
                        column.isKey() || column.definedAt() > droppedAt.getOrDefault(column.name(), Long.MIN_VALUE))
                .sorted(COLUMN_ORDER)
                .toList();
        dropped = dropped.stream()
                .sorted(Comparator.comparing(DroppedColumn::name))
                .toList();
        excluded = Collections.unmodifiableSortedSet(new TreeSet<>(excluded));
    }

    /** These lists are worked out on each call: keep them where speed matters. */
    public List<Column> columns(Column.Kind kind) {
        return columns.stream().filter(column -> column.kind() == kind).toList();
    }

    public List<Column> primaryKey() {
        return columns.stream().filter(Column::isKey).toList();
    }

    /** The columns of a row event. */
    public List<Column> visibleColumns() {
        return columns.stream()
                .filter(column -> column.isKey() || !excluded.contains(column.name()))
                .toList();
    }

    /** Whether the keys have the same parts and types, but for names, order, and fields added to user types. */
    public boolean hasKeyLike(TableDefinition other) {
        return Stream.of(Column.Kind.PARTITION_KEY, Column.Kind.CLUSTERING).allMatch(kind -> {
            List<CqlType> ours = columns(kind).stream().map(Column::type).toList();
            List<CqlType> theirs =
                    other.columns(kind).stream().map(Column::type).toList();
            return ours.size() == theirs.size() && allAlike(ours, theirs);
        });
    }

    private static boolean allAlike(List<CqlType> left, List<CqlType> right) {
        return IntStream.range(0, Math.min(left.size(), right.size())).allMatch(i -> {
            CqlType one = left.get(i);
            CqlType other = right.get(i);
            boolean alike = one instanceof CqlType.UserType
                    ? other instanceof CqlType.UserType
                    : one.toCql().equals(other.toCql());
            return alike && allAlike(one.parts(), other.parts());
        });
    }

    public TableDefinition excluding(Set<String> columnNames) {
        return new TableDefinition(name, id, columns, dropped, columnNames, gcGraceSeconds, definedAt);
    }

    /** Why the table cannot be captured, with the remedy; empty if it can. */
    public Optional<String> unsupported() {
        return columns.stream()
                .filter(column -> isOpaque(column.type()))
                .filter(column -> column.isKey() || !excluded.contains(column.name()))
                .findFirst()
                .map(column -> "column " + column.name() + " of " + name
                        + " has a custom type, or one that nests more than " + CqlTypeParser.MAX_DEPTH
                        + " deep, which Tailrace cannot read: "
                        + column.type().toCql() + "; "
                        + (column.isKey() ? "add the table to table.exclude.list" : "add it to column.exclude.list"));
    }

    private static boolean isOpaque(CqlType type) {
        return type instanceof CqlType.Custom
                || type == NativeType.EMPTY
                || type.parts().stream().anyMatch(TableDefinition::isOpaque);
    }

    /** The row without the values of excluded columns, but with all that decides whether it exists. */
    public Row conceal(Row row) {
        return excluded.isEmpty()
                ? row
                : row.mapColumns((column, data) -> excluded.contains(column) ? data.conceal() : data);
    }

    /** The row without the cells that a drop hides. */
    public Row withoutDropped(Row row) {
        Row result = row;
        for (DroppedColumn drop : dropped) {
            if (row.columns().containsKey(drop.name())) {
                result = result.mapColumns((column, data) ->
                        column.equals(drop.name()) ? data.filter(CellFilter.newerThan(drop.hidesUpTo())) : data);
            }
        }
        return result;
    }

    /**
     * The later word on each column wins. Key columns can be renamed, so they are matched by position. A column that
     * either side excludes stays excluded.
     */
    public TableDefinition merge(TableDefinition other) {
        if (!id.equals(other.id)) {
            throw new IllegalArgumentException(name + " has two table ids, " + id + " and " + other.id);
        }
        TableDefinition options =
                definedAt > other.definedAt || (definedAt == other.definedAt && gcGraceSeconds > other.gcGraceSeconds)
                        ? this
                        : other;
        Set<String> allExcluded = new HashSet<>(excluded);
        allExcluded.addAll(other.excluded);
        return new TableDefinition(
                name,
                id,
                latest(
                        columns,
                        other.columns,
                        c -> c.isKey() ? List.of(c.kind(), c.position()) : c.name(),
                        Column::definedAt),
                latest(dropped, other.dropped, DroppedColumn::name, DroppedColumn::definedAt),
                allExcluded,
                options.gcGraceSeconds,
                options.definedAt);
    }

    private static <T> List<T> latest(
            List<T> left, List<T> right, Function<T, Object> identity, Function<T, Long> definedAt) {
        BinaryOperator<T> later =
                BinaryOperator.maxBy(Comparator.comparing(definedAt).thenComparing(String::valueOf));
        return List.copyOf(Stream.concat(left.stream(), right.stream())
                .collect(Collectors.toMap(identity, each -> each, later))
                .values());
    }
}
