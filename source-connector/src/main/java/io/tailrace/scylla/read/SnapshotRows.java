package io.tailrace.scylla.read;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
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
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.log.CellFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns what SELECT shows of a row into a change. Plain and frozen columns have their real timestamps and TTLs. For the
 * row marker and for elements CQL shows neither, so they get a timestamp from before the generation's floor: whatever
 * the log says of them then wins, and the log has all that happened since.
 */
final class SnapshotRows {
    private final TableDefinition table;
    private final long floor;
    private final int defaultTtl;
    private final int partitionKeySize;
    private final int keySize;

    SnapshotRows(TableDefinition table, long floorMillis, int defaultTtl) {
        this.table = table;
        this.floor = floorMillis * 1000;
        this.defaultTtl = defaultTtl;
        this.partitionKeySize = table.columns(Column.Kind.PARTITION_KEY).size();
        this.keySize = table.primaryKey().size();
    }

    /** Names a row in the parked topic, where a name that two rows share would lose one of them. It shows no value. */
    static String place(long token, Change.RowChange row) {
        ByteSink key = new ByteSink();
        List<ByteString> parts = new ArrayList<>(row.key().components());
        parts.addAll(Objects.requireNonNullElse(row.clustering(), List.of()));
        parts.forEach(part -> key.putFixed(part.size(), Integer.BYTES).put(part));
        return "snapshot/" + token + "/" + UUID.nameUUIDFromBytes(key.toArray());
    }

    /** Each column in the definition's order. One with a single cell is followed by its write time and its TTL. */
    String selectors() {
        return table.columns().stream()
                .map(column -> {
                    String name = ScyllaCluster.quote(column.name());
                    return isCell(column) ? name + ", WRITETIME(" + name + "), TTL(" + name + ")" : name;
                })
                .collect(Collectors.joining(", "));
    }

    private static boolean isCell(Column column) {
        return !column.isKey() && !column.type().isMultiCell();
    }

    /** @param values those of {@link #selectors}, as read in this second */
    Change.RowChange toChange(List<@Nullable ByteString> values, long second) {
        List<ByteString> key =
                values.subList(0, keySize).stream().takeWhile(Objects::nonNull).toList();
        Map<Column, Cell> cells = new HashMap<>();
        Map<Column, ByteString> collections = new HashMap<>();
        int at = keySize;
        for (Column column : table.columns().subList(keySize, table.columns().size())) {
            ByteString value = values.get(at);
            if (value != null && isCell(column)) {
                ByteString left = values.get(at + 2);
                int ttl = left == null ? 0 : Math.max(1, left.buffer().getInt());
                cells.put(
                        column,
                        new Cell(
                                requireNonNull(values.get(at + 1)).buffer().getLong(),
                                ttl,
                                ttl == 0 ? Cell.NEVER : second + ttl,
                                value));
            } else if (value != null) {
                collections.put(column, value);
            }
            at += isCell(column) ? 3 : 1;
        }
        PartitionKey partition = PartitionKey.of(key.subList(0, partitionKeySize));
        Row statics = row(Column.Kind.STATIC, cells, collections, second);
        return key.size() < keySize
                ? new Change.RowChange(partition, null, Row.EMPTY, statics)
                : new Change.RowChange(
                        partition,
                        key.subList(partitionKeySize, keySize),
                        row(Column.Kind.REGULAR, cells, collections, second),
                        statics);
    }

    private Row row(Column.Kind kind, Map<Column, Cell> cells, Map<Column, ByteString> collections, long second) {
        Map<String, ColumnData> columns = new HashMap<>();
        List<Cell> own = new ArrayList<>();
        cells.forEach((column, cell) -> {
            if (column.kind() == kind) {
                columns.put(column.name(), cell);
                own.add(cell);
            }
        });
        // Only a default TTL gives reason to think that elements expire: with the row's last cell, or at the latest.
        long expiry = defaultTtl == 0
                ? Cell.NEVER
                : own.stream().mapToLong(Cell::second).max().orElse(second + defaultTtl);
        collections.forEach((column, value) -> {
            if (column.kind() == kind) {
                CellFactory standIn = standIn(column, expiry, second);
                CqlType type = column.type();
                columns.put(column.name(), Elements.of(type, Deletion.NONE, standIn.elements(type, value)));
            }
        });
        if (kind == Column.Kind.STATIC) {
            return new Row(null, Deletion.NONE, columns);
        }
        // The row is taken for one that an INSERT made, together with its oldest cell.
        long markerExpiry = own.stream()
                .min(Comparator.comparingLong(Cell::timestamp)
                        .thenComparing(Comparator.comparingLong(Cell::second).reversed()))
                .map(Cell::second)
                .orElse(expiry);
        return new Row(
                standIn(table.columns().get(0), markerExpiry, second).live(ByteString.EMPTY), Deletion.NONE, columns);
    }

    /** No earlier than the column, or the drop of an earlier one by its name would hide it. */
    private CellFactory standIn(Column column, long expiry, long second) {
        return new CellFactory(
                Math.min(column.definedAt(), floor - 1),
                expiry == Cell.NEVER ? 0 : Math.toIntExact(expiry - second),
                expiry);
    }
}
