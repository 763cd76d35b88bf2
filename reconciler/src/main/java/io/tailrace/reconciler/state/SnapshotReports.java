package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What each node last said of each table's capture and snapshot, stored because a task reads the control topic only once. */
public final class SnapshotReports {
    /** @param end where the node's snapshot ends in this task's partition; {@link #UNFINISHED} until it does */
    private record Report(long generation, long end, boolean isStopped) {
        static Report of(long generation, SnapshotStatus snapshot, @Nullable CaptureStop stop, int partition) {
            return new Report(generation, snapshot.isDone() ? snapshot.endOffset(partition) : UNFINISHED, stop != null);
        }
    }

    /**
     * The reports of some nodes on one table. Each table is asked about several times a second, and they seldom change.
     *
     * @param end the greatest, or {@link #UNFINISHED}
     */
    private record Summary(Set<UUID> nodes, LongSummaryStatistics generations, long end, boolean isStopped) {
        static Summary of(Set<UUID> nodes, Map<UUID, Report> all) {
            List<Report> own =
                    nodes.stream().map(all::get).filter(Objects::nonNull).toList();
            LongSummaryStatistics ends = own.stream().mapToLong(Report::end).summaryStatistics();
            return new Summary(
                    nodes,
                    own.stream().mapToLong(Report::generation).summaryStatistics(),
                    ends.getMin() == UNFINISHED ? UNFINISHED : ends.getMax(),
                    own.stream().anyMatch(Report::isStopped));
        }

        boolean isRead(long nextOffset) {
            return end != UNFINISHED && end <= nextOffset;
        }
    }

    private static final long UNFINISHED = -1;

    private final Store store;
    private final TaskClock clock;
    private final Map<TableName, Map<UUID, Report>> reports = new HashMap<>();

    private final Map<TableName, Summary> summaries = new HashMap<>();

    public SnapshotReports(Store store, TaskClock clock) {
        this.store = store;
        this.clock = clock;
    }

    public void take(ControlRecord.Status status, int partition) {
        take(
                status.table().name(),
                status.node(),
                Report.of(status.generation(), status.snapshot(), status.stop(), partition));
    }

    public void takeIfUnknown(TableName table, UUID node, ControlLog.Report report, int partition) {
        if (!of(table).containsKey(node)) {
            take(table, node, Report.of(report.generation(), report.snapshot(), report.stop(), partition));
        }
    }

    private void take(TableName table, UUID node, Report report) {
        if (!report.equals(of(table).put(node, report))) {
            summaries.remove(table);
            ByteSink key = new ByteSink().put(StoreKeys.about(StoreKeys.REPORTS, table));
            key.putFixed(node.getMostSignificantBits(), Long.BYTES);
            key.putFixed(node.getLeastSignificantBits(), Long.BYTES);
            ByteSink value =
                    new ByteSink().putFixed(report.generation(), Long.BYTES).putFixed(report.end(), Long.BYTES);
            store.put(key.toByteString(), value.put(report.isStopped() ? 1 : 0).toArray());
        }
    }

    /** Whether every node in the ring has finished this generation's snapshot, and all of it has been read. */
    public boolean isComplete(TableName table, long generation, long nextOffset) {
        return isComplete(table, generation, clock.sources().nodes(), nextOffset);
    }

    /** The same of these nodes. */
    public boolean isComplete(TableName table, long generation, Set<UUID> nodes, long nextOffset) {
        Summary summary = summary(table, nodes);
        LongSummaryStatistics named = summary.generations();
        return !nodes.isEmpty()
                && named.getCount() == nodes.size()
                && named.getMin() == generation
                && named.getMax() == generation
                && summary.isRead(nextOffset);
    }

    /** Whether one of the nodes has named the table, and the task has not read its whole snapshot of the generation. */
    public boolean isAwaited(TableName table, long generation, Set<UUID> nodes, long nextOffset) {
        Summary summary = summary(table, nodes);
        return summary.generations().getCount() > 0
                && (summary.generations().getMin() < generation || !summary.isRead(nextOffset));
    }

    /** Whether one of the nodes has stopped the table's capture. If none has named the table, the last word of others holds. */
    public boolean isStopped(TableName table, Set<UUID> nodes) {
        Summary summary = summary(table, nodes);
        if (summary.generations().getCount() > 0) {
            return summary.isStopped();
        }
        Map<UUID, Report> all = of(table);
        long newest = all.values().stream().mapToLong(Report::generation).max().orElse(Generation.NONE);
        return all.values().stream().anyMatch(report -> report.generation() == newest && report.isStopped());
    }

    @SuppressWarnings("ReferenceEquality") // The set of running nodes stays one instance until it changes.
    private Summary summary(TableName table, Set<UUID> nodes) {
        return summaries.compute(
                table,
                (unused, known) -> known != null && known.nodes() == nodes ? known : Summary.of(nodes, of(table)));
    }

    public void forget(TableName table) {
        summaries.remove(table);
        keysOf(table).forEach(store::delete);
        reports.remove(table);
    }

    private List<ByteString> keysOf(TableName table) {
        ByteString prefix = StoreKeys.about(StoreKeys.REPORTS, table);
        return store.keys(prefix, StoreKeys.join(prefix, StoreKeys.BEYOND_UUID), Integer.MAX_VALUE);
    }

    private Map<UUID, Report> of(TableName table) {
        return reports.computeIfAbsent(table, this::load);
    }

    private Map<UUID, Report> load(TableName table) {
        ByteString prefix = StoreKeys.about(StoreKeys.REPORTS, table);
        Map<UUID, Report> stored = new HashMap<>();
        for (ByteString key : keysOf(table)) {
            ByteBuffer node = key.buffer().position(prefix.size());
            ByteBuffer value = requireNonNull(store.get(key));
            stored.put(
                    new UUID(node.getLong(), node.getLong()),
                    new Report(value.getLong(), value.getLong(), value.hasRemaining() && value.get() != 0));
        }
        return stored;
    }
}
