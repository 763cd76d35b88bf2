package io.tailrace.scylla.cluster;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.tables.TableName;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.support.errors.UnavailableException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The sets of streams that take a log's writes, one after the other. With vnodes the whole cluster shares them, and
 * with tablets each table has its own. A write goes to the set that covers its timestamp. Any thread may ask.
 */
public final class StreamSets {
    /** A backlog can span several sets, and one of them can have a hundred thousand streams. */
    private static final int KEPT_SETS = 8;

    private final boolean staysOpen;
    private final Supplier<List<Row>> starts;
    private final Function<Instant, List<ByteBuffer>> members;
    private final Map<Long, Map<Integer, List<ByteBuffer>>> kept = new LinkedHashMap<>(KEPT_SETS, 1, true);

    private StreamSets(boolean staysOpen, Supplier<List<Row>> starts, Function<Instant, List<ByteBuffer>> members) {
        this.staysOpen = staysOpen;
        this.starts = starts;
        this.members = members;
    }

    public static StreamSets ofVnodes(ScyllaCluster cluster, String keyspace) {
        return new StreamSets(
                false,
                () -> cluster.distributed(
                        "SELECT time FROM " + keyspace + ".cdc_generation_timestamps WHERE key = 'timestamps'"),
                start -> cluster
                        .distributed(
                                "SELECT streams FROM " + keyspace + ".cdc_streams_descriptions_v2 WHERE time = ?",
                                start)
                        .stream()
                        .flatMap(row -> requireNonNull(row.getSet(0, ByteBuffer.class)).stream())
                        .toList());
    }

    static StreamSets ofTablets(ScyllaCluster cluster, String keyspace, TableName table) {
        String where = " WHERE keyspace_name = ? AND table_name = ?";
        return new StreamSets(
                true,
                () -> cluster.local(
                        "SELECT timestamp FROM " + keyspace + ".cdc_timestamps" + where,
                        table.keyspace(),
                        table.table()),
                // ScyllaDB lists a set by token, and resumes after a page by bytes, which skips the positive tokens.
                start -> cluster
                        .localUnpaged(
                                "SELECT stream_id FROM " + keyspace + ".cdc_streams" + where
                                        + " AND timestamp = ? AND stream_state = 0",
                                table.keyspace(),
                                table.table(),
                                start)
                        .stream()
                        .map(row -> requireNonNull(row.getByteBuffer(0)))
                        .toList());
    }

    /** Asks when each set starts. A set is complete once it is listed here. */
    NavigableSet<Long> starts() {
        List<Row> rows = starts.get();
        if (rows.isEmpty()) {
            throw new UnavailableException("ScyllaDB lists no CDC streams yet. Wait until all its nodes have started.");
        }
        return rows.stream()
                .map(row -> requireNonNull(row.getInstant(0)).toEpochMilli())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The oldest set that has taken writes since a time. A tablet's closed streams still take backdated ones. */
    public long firstOpen(NavigableSet<Long> starts, long since) {
        return staysOpen ? starts.first() : Objects.requireNonNullElse(starts.floor(since), starts.first());
    }

    /** One slice's streams in the set that starts at a time. A stream's id begins with its token. */
    public synchronized List<ByteBuffer> of(long start, int slice) {
        Map<Integer, List<ByteBuffer>> bySlice = kept.get(start);
        if (bySlice == null) {
            bySlice = members.apply(Instant.ofEpochMilli(start)).stream()
                    .collect(Collectors.groupingBy(id -> TaskShare.sliceOf(id.getLong(id.position()))));
            if (bySlice.isEmpty()) {
                throw new UnavailableException("ScyllaDB lists no streams for the set of " + Instant.ofEpochMilli(start)
                        + ". If that lasts, repair system_distributed.");
            }
            if (kept.size() == KEPT_SETS) {
                kept.remove(kept.keySet().iterator().next());
            }
            kept.put(start, bySlice);
        }
        return bySlice.getOrDefault(slice, List.of());
    }
}
