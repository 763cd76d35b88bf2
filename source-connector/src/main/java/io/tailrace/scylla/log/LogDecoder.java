package io.tailrace.scylla.log;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.core.types.ValueParts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one table's log into changes. The order of writes does not matter: each carries its timestamp. */
public final class LogDecoder {
    private final List<Column> partitionKey;
    private final List<Column> clustering;
    private final List<Column> statics;
    private final List<Column> regulars;

    public LogDecoder(TableDefinition table) {
        partitionKey = table.columns(Column.Kind.PARTITION_KEY);
        clustering = table.columns(Column.Kind.CLUSTERING);
        statics = table.columns(Column.Kind.STATIC);
        regulars = table.columns(Column.Kind.REGULAR);
    }

    /**
     * @param rows in the log's order, with both rows of each range
     * @throws UnknownFieldException if a value was written after an ALTER TYPE that the definition lacks
     */
    public List<LogEntry> decode(List<LogRow> rows) {
        List<LogEntry> entries = new ArrayList<>();
        int next = 0;
        while (next < rows.size()) {
            LogRow row = rows.get(next++);
            LogRow end = next < rows.size() && closes(rows.get(next), row) ? rows.get(next++) : null;
            try {
                if (row.operation() != Operation.IMAGE) {
                    entries.add(decode(row, end));
                }
            } catch (UnknownFieldException e) {
                throw e;
            } catch (RuntimeException e) {
                // The message may quote a value.
                entries.add(new LogEntry.Unreadable(
                        row,
                        "a value does not fit its column's type ("
                                + e.getClass().getSimpleName() + ")"));
            }
        }
        return entries;
    }

    private static boolean closes(LogRow end, LogRow start) {
        return start.opensRange()
                && (end.operation() == Operation.RANGE_END_INCLUSIVE
                        || end.operation() == Operation.RANGE_END_EXCLUSIVE)
                && end.time().equals(start.time())
                && end.sequence() == start.sequence() + 1;
    }

    private LogEntry decode(LogRow row, @Nullable LogRow end) {
        List<ByteString> components = prefix(row, partitionKey);
        if (components.size() < partitionKey.size()) {
            return new LogEntry.Unreadable(row, "it has no partition key");
        }
        PartitionKey key = PartitionKey.of(components);
        List<ByteString> position = prefix(row, clustering);
        Deletion deletion = CellFactory.deletion(row.timestamp());
        return switch (row.operation()) {
            case INSERT, UPDATE -> write(row, key, position);
            case ROW_DELETE ->
                position.size() < clustering.size()
                        ? new LogEntry.Unreadable(row, "it deletes a row without naming it")
                        : new LogEntry.Decoded(
                                row, new Change.RowChange(key, position, new Row(null, deletion, Map.of()), Row.EMPTY));
            case PARTITION_DELETE -> new LogEntry.Decoded(row, new Change.PartitionDeletion(key, deletion));
            case RANGE_START_INCLUSIVE, RANGE_START_EXCLUSIVE, RANGE_END_INCLUSIVE, RANGE_END_EXCLUSIVE ->
                end == null
                        ? new LogEntry.Unreadable(row, "it is one bound of a range whose other bound is missing")
                        : new LogEntry.Decoded(
                                row,
                                new Change.RangeDeletion(
                                        key,
                                        new Change.Bound(position, row.operation() == Operation.RANGE_START_INCLUSIVE),
                                        new Change.Bound(
                                                prefix(end, clustering),
                                                end.operation() == Operation.RANGE_END_INCLUSIVE),
                                        deletion));
            case IMAGE, UNKNOWN -> new LogEntry.Unreadable(row, "this release does not know its cdc$operation");
        };
    }

    private LogEntry write(LogRow row, PartitionKey key, List<ByteString> position) {
        CellFactory cells = row.cells();
        Row staticCells = new Row(null, Deletion.NONE, columns(row, statics, cells));
        Cell marker = row.operation() == Operation.INSERT ? cells.live(ByteString.EMPTY) : null;
        Row own = new Row(marker, Deletion.NONE, columns(row, regulars, cells));
        if (position.size() == clustering.size()) {
            return new LogEntry.Decoded(row, new Change.RowChange(key, position, own, staticCells));
        }
        return own.columns().isEmpty()
                ? new LogEntry.Decoded(row, new Change.RowChange(key, null, Row.EMPTY, staticCells))
                : new LogEntry.Unreadable(row, "it writes to a row without naming it");
    }

    private static List<ByteString> prefix(LogRow row, List<Column> columns) {
        return columns.stream().map(row::value).takeWhile(Objects::nonNull).toList();
    }

    private static Map<String, ColumnData> columns(LogRow row, List<Column> columns, CellFactory cells) {
        Map<String, ColumnData> touched = new HashMap<>();
        for (Column column : columns) {
            ColumnData data = column.type().isMultiCell() ? elements(row, column, cells) : cell(row, column, cells);
            if (data != null) {
                touched.put(column.name(), data);
            }
        }
        return touched;
    }

    private static @Nullable Cell cell(LogRow row, Column column, CellFactory cells) {
        ByteString value = row.value(column);
        return row.isDeleted(column) ? cells.tombstone() : value == null ? null : cells.live(value);
    }

    private static @Nullable Elements elements(LogRow row, Column column, CellFactory cells) {
        CqlType type = column.type();
        List<Elements.Element> elements = new ArrayList<>();
        ByteString added = row.value(column);
        if (added != null) {
            CqlType logged = type instanceof CqlType.ListOf list
                    ? new CqlType.MapOf(type.pathType(), list.element(), true)
                    : type;
            elements.addAll(cells.elements(logged, added));
        }
        ByteString removed = row.deletedElements(column);
        if (removed != null) {
            for (ByteString path : ValueParts.split(new CqlType.SetOf(type.pathType(), true), removed)) {
                elements.add(new Elements.Element(requireNonNull(path), cells.tombstone()));
            }
        }
        // The tombstone of a whole column is always logged one microsecond after its own timestamp.
        Deletion deletion = row.isDeleted(column) ? CellFactory.deletion(row.timestamp() - 1) : Deletion.NONE;
        return elements.isEmpty() && deletion.isNone() ? null : Elements.of(type, deletion, elements);
    }
}
