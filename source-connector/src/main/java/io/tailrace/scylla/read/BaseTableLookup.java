package io.tailrace.scylla.read;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.log.CellFactory;
import io.tailrace.scylla.log.LogEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Asks the table where the log cannot be applied to what a snapshot has read. A generation without a snapshot never asks.
 *
 * <p>The log names a list's elements by keys that no SELECT shows: a removal would find nothing, and an append could
 * count twice. So a write to part of a list becomes an overwrite with what the table holds now. That may already show
 * later writes, and each of those overwrites it in turn.
 *
 * <p>A snapshot gives every row a marker. So after a write that only takes cells away, a row that the table no longer
 * has loses that marker.
 *
 * @param defaultTtl for what is left of a list after a removal, which has no TTL of its own
 * @param head how far the slice has been read. A late write's list must outrank those that were published up to there.
 */
record BaseTableLookup(ScyllaCluster cluster, TableDefinition table, int defaultTtl, long head) {
    /** @param isLate whether newer writes have overtaken it, so that even an overwrite does not tell the outcome */
    LogEntry complete(LogEntry entry, boolean isLate) {
        if (!(entry instanceof LogEntry.Decoded decoded && decoded.change() instanceof Change.RowChange write)) {
            return entry;
        }
        CellFactory own = entry.row().cells();
        CellFactory cells = isLate ? new CellFactory(head * 1000 - 1, own.ttl(), own.expiry()) : own;
        return new LogEntry.Decoded(entry.row(), complete(write, cells, isLate));
    }

    /** @param cells for the lists that are read */
    private Change.RowChange complete(Change.RowChange write, CellFactory cells, boolean isLate) {
        List<ByteString> key = new ArrayList<>(write.key().components());
        Row statics = withLists(write.statics(), key, cells, isLate);
        if (write.clustering() == null) {
            return new Change.RowChange(write.key(), null, write.row(), statics);
        }
        key.addAll(write.clustering());
        Row row = withLists(write.row(), key, cells, isLate);
        Column first = table.columns().get(0);
        boolean mayHaveEmptied = !row.columns().isEmpty() && (isLate || !row.isLive(name -> true, Long.MIN_VALUE));
        if (mayHaveEmptied && select(first, key).isEmpty()) {
            // It is as old as the snapshot's marker, and hides no real write.
            row = new Row(row.marker(), CellFactory.deletion(first.definedAt()), row.columns());
        }
        return new Change.RowChange(write.key(), write.clustering(), row, statics);
    }

    private Row withLists(Row row, List<ByteString> key, CellFactory cells, boolean isLate) {
        Map<String, ColumnData> columns = new HashMap<>(row.columns());
        for (Column column : table.columns()) {
            if (column.type() instanceof CqlType.ListOf
                    && columns.get(column.name()) instanceof Elements written
                    && (isLate || written.deletion().isNone())) {
                CellFactory lifetime =
                        written.isLive(Long.MIN_VALUE) ? cells : CellFactory.writtenAt(cells.timestamp(), defaultTtl);
                List<Elements.Element> elements = select(column, key)
                        .filter(value -> !value.isEmpty())
                        .map(value -> lifetime.elements(column.type(), value))
                        .orElse(List.of());
                columns.put(
                        column.name(),
                        Elements.of(column.type(), CellFactory.deletion(cells.timestamp() - 1), elements));
            }
        }
        return new Row(row.marker(), row.deletion(), columns);
    }

    /** Nothing if there is no such row, and no bytes for a null. */
    private Optional<ByteString> select(Column column, List<ByteString> key) {
        String where = table.primaryKey().stream()
                .limit(key.size())
                .map(part -> ScyllaCluster.quote(part.name()) + " = ?")
                .collect(Collectors.joining(" AND "));
        SimpleStatement select = SimpleStatement.newInstance(
                "SELECT " + ScyllaCluster.quote(column.name()) + " FROM " + ScyllaCluster.quote(table.name())
                        + " WHERE " + where + " LIMIT 1",
                key.stream().map(ByteString::buffer).toArray());
        return cluster.all(select).stream()
                .findFirst()
                .map(row -> Objects.requireNonNullElse(ScyllaCluster.bytes(row, 0), ByteString.EMPTY));
    }
}
