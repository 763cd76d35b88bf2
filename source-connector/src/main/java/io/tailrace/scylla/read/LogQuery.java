package io.tailrace.scylla.read;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.log.LogDecoder;
import io.tailrace.scylla.log.LogEntry;
import io.tailrace.scylla.log.LogRow;
import io.tailrace.support.errors.UnavailableException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one page of one slice's window, off the task's thread. It changes nothing, so a failed one is simply run again. */
record LogQuery(TaskServices task, CdcTable.Ready source, int slice, Cursor cursor) {
    /** ScyllaDB's default limit on the partitions, and on the clustering keys, that one query names. */
    static final int KEYS_PER_QUERY = 100;

    /**
     * A place in a window.
     *
     * @param stream the first of the slice's streams in the query
     * @param opened the first row of a range, where a page ended between its two
     */
    record Cursor(
            LogWindows.Window window,
            int stream,
            @Nullable ByteBuffer page,
            @Nullable LogRow opened,
            boolean isEmpty) {
        static Cursor startOf(LogWindows.Window window) {
            return new Cursor(window, 0, null, null, true);
        }
    }

    /** @param isLast whether the window ends with it */
    record Result(TableDefinition table, List<LogEntry> entries, Cursor next, boolean isLast) {}

    Result run() {
        LogWindows.Window window = cursor.window();
        List<ByteBuffer> streams = window.streams() == LogWindows.NO_STREAMS
                ? List.of()
                : source.streams().of(window.streams(), slice);
        if (streams.isEmpty()) {
            return new Result(source.table(), List.of(), cursor, true);
        }
        int end = Math.min(streams.size(), cursor.stream() + KEYS_PER_QUERY);
        ScyllaCluster.Page page =
                task.cluster().page(select(streams.subList(cursor.stream(), end)), task.fetchSize(), cursor.page());
        List<LogRow> rows = new ArrayList<>();
        if (cursor.opened() != null) {
            rows.add(cursor.opened());
        }
        page.rows().forEach(row -> rows.add(new LogRow(ScyllaCluster.columns(row))));
        boolean isEmpty = cursor.isEmpty() && rows.isEmpty();
        boolean endsInRange = page.next() != null
                && !rows.isEmpty()
                && rows.get(rows.size() - 1).opensRange();
        LogRow opened = endsInRange ? rows.remove(rows.size() - 1) : null;
        Cursor next = new Cursor(window, page.next() == null ? end : cursor.stream(), page.next(), opened, isEmpty);
        TableDefinition table = definitionOf(rows, source, task);
        return new Result(table, new LogDecoder(table).decode(rows), next, next.stream() == streams.size());
    }

    /** It is asked for after the rows, so it is no older than they are. */
    static TableDefinition definitionOf(List<LogRow> rows, CdcTable.Ready source, TaskServices task) {
        TableDefinition table =
                rows.isEmpty() ? source.table() : task.catalog().schema().current(source.table());
        requireKnown(rows, table);
        return table;
    }

    private SimpleStatement select(List<ByteBuffer> streams) {
        String time = ScyllaCluster.quote(LogRow.TIME);
        return SimpleStatement.newInstance(
                "SELECT * FROM "
                        + ScyllaCluster.quote(ScyllaCatalog.logOf(source.table().name())) + " WHERE "
                        + ScyllaCluster.quote(LogRow.STREAM) + " IN ? AND " + time + " >= minTimeuuid(?) AND " + time
                        + " < minTimeuuid(?)",
                streams,
                Instant.ofEpochMilli(cursor.window().from()),
                Instant.ofEpochMilli(cursor.window().until()));
    }

    /** The node that gave the rows may be ahead of the one that gives the schema. */
    private static void requireKnown(List<LogRow> rows, TableDefinition table) {
        Set<String> known = table.columns().stream().map(Column::name).collect(Collectors.toSet());
        Set<String> written = new HashSet<>();
        rows.forEach(row -> written.addAll(row.columns().keySet()));
        for (String name : written) {
            String column = name.replaceFirst("^cdc\\$deleted_", "");
            if (!column.startsWith(LogRow.PREFIX)
                    && !known.contains(column)
                    && !known.contains(column.replaceFirst("^elements_", ""))) {
                throw new UnavailableException("The log has a column " + name
                        + " that the table lacks. Wait for the nodes to agree on the schema.");
            }
        }
    }
}
