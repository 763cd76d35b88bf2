package io.tailrace.scylla.read;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCatalog;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.log.LogDecoder;
import io.tailrace.scylla.log.LogEntry;
import io.tailrace.scylla.log.LogRow;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads one page of the times in one slice's settled log, and then the rows of the writes that came late. It runs off the
 * task's thread and changes nothing.
 *
 * @param checkpoint the slice's, when its pass began
 * @param head how far the slice has been read
 */
record SweepQuery(
        TaskServices task, CdcTable.Ready source, int slice, SliceCheckpoint checkpoint, long head, Cursor cursor) {
    /**
     * @param set when the set of streams starts
     * @param stream the first of the slice's streams in the query
     */
    record Cursor(long set, int stream, @Nullable ByteBuffer page) {}

    /**
     * @param hasLongerTtl whether a row was logged under a longer TTL than today's, so that arrivals cannot be told
     * @param next null after the last page
     */
    record Result(
            TableDefinition table,
            List<LogEntry> late,
            boolean isBeneathSnapshot,
            boolean hasLongerTtl,
            @Nullable Cursor next) {}

    Result run() {
        List<ByteBuffer> streams = source.streams().of(cursor.set(), slice);
        int end = Math.min(streams.size(), cursor.stream() + LogQuery.KEYS_PER_QUERY);
        long askedAt = task.clock().millis();
        ScyllaCluster.Page page = streams.isEmpty()
                ? new ScyllaCluster.Page(List.of(), null)
                : task.cluster().page(times(streams.subList(cursor.stream(), end)), task.fetchSize(), cursor.page());
        long answeredAt = task.clock().millis();
        long rescan = task.settings().timing().rescan();
        Map<ByteBuffer, Map<UUID, LogArrival>> late = new HashMap<>();
        boolean isBeneathSnapshot = false;
        boolean hasLongerTtl = false;
        for (Row row : page.rows()) {
            // A second is allowed for the nodes' clocks.
            if (row.isNull(2) || (row.getInt(2) - 1) * 1000L > source.logTtl()) {
                hasLongerTtl |= !row.isNull(2);
                continue;
            }
            UUID time = requireNonNull(row.getUuid(1));
            LogArrival arrival = LogArrival.of(source.logTtl(), row.getInt(2), askedAt, answeredAt);
            LogArrival.Verdict verdict = arrival.judge(Uuids.unixTimestamp(time), checkpoint, rescan);
            isBeneathSnapshot |= verdict == LogArrival.Verdict.BENEATH_SNAPSHOT;
            if (verdict == LogArrival.Verdict.LATE) {
                late.computeIfAbsent(row.getByteBuffer(0), stream -> new HashMap<>())
                        .put(time, arrival);
            }
        }
        List<LogRow> rows = new ArrayList<>();
        late.forEach((stream, writes) -> rows.addAll(rowsOf(stream, writes)));
        TableDefinition table = LogQuery.definitionOf(rows, source, task);
        BaseTableLookup lookup = new BaseTableLookup(task.cluster(), table, source.defaultTtl(), head);
        List<LogEntry> entries = new LogDecoder(table).decode(rows);
        entries.replaceAll(entry -> checkpoint.hasSnapshot() ? lookup.complete(entry, true) : entry);
        return new Result(table, entries, isBeneathSnapshot, hasLongerTtl, after(page, end, streams.size()));
    }

    private @Nullable Cursor after(ScyllaCluster.Page page, int end, int streams) {
        if (page.next() != null) {
            return new Cursor(cursor.set(), cursor.stream(), page.next());
        }
        if (end < streams) {
            return new Cursor(cursor.set(), end, null);
        }
        Long set = source.starts().higher(cursor.set());
        return set == null || set >= checkpoint.settled() ? null : new Cursor(set, 0, null);
    }

    private SimpleStatement times(List<ByteBuffer> streams) {
        String stream = ScyllaCluster.quote(LogRow.STREAM);
        String time = ScyllaCluster.quote(LogRow.TIME);
        return SimpleStatement.newInstance(
                "SELECT " + stream + ", " + time + ", TTL(" + ScyllaCluster.quote(LogRow.OPERATION) + ") FROM " + log()
                        + " WHERE " + stream + " IN ? AND " + time + " < minTimeuuid(?)" + task.bypassCache(),
                streams,
                Instant.ofEpochMilli(checkpoint.settled()));
    }

    private List<LogRow> rowsOf(ByteBuffer stream, Map<UUID, LogArrival> writes) {
        String cql = "SELECT * FROM " + log() + " WHERE " + ScyllaCluster.quote(LogRow.STREAM) + " = ? AND "
                + ScyllaCluster.quote(LogRow.TIME) + " IN ?";
        List<UUID> times = List.copyOf(writes.keySet());
        List<LogRow> rows = new ArrayList<>();
        for (int from = 0; from < times.size(); from += LogQuery.KEYS_PER_QUERY) {
            List<UUID> some = times.subList(from, Math.min(times.size(), from + LogQuery.KEYS_PER_QUERY));
            for (Row found : task.cluster().all(SimpleStatement.newInstance(cql, stream, some))) {
                LogRow row = new LogRow(ScyllaCluster.columns(found));
                rows.add(row.arrivedAt(requireNonNull(writes.get(row.time())).second()));
            }
        }
        return rows;
    }

    private String log() {
        return ScyllaCluster.quote(ScyllaCatalog.logOf(source.table().name()));
    }
}
