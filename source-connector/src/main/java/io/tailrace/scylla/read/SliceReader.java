package io.tailrace.scylla.read;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Origin;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.log.LogEntry;
import io.tailrace.scylla.log.LogRow;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.TableBackoff;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows one slice of one table's log, a page at a time. It moves on only when a page has been published. */
public final class SliceReader {
    /** <b>Bounded:</b> what a task cannot remember of its first reading, the re-scan publishes again. */
    private static final int REMEMBERED_PER_TASK = 500_000;

    private record Seen(long millis, UUID time, int sequence) {
        static Seen of(LogRow row) {
            return new Seen(row.millis(), row.time(), row.sequence());
        }
    }

    private final TaskServices tools;
    private final int index;
    private final LogWindows windows;
    private final Set<Seen> seen = new HashSet<>();
    private SliceCheckpoint checkpoint;
    private LogQuery.@Nullable Cursor cursor;
    private long presentTtl = -1;
    private long presentTtlSince;
    /** Up to this time, a row that is not in {@link #seen} may still have been published. */
    private long forgottenUpTo = Long.MIN_VALUE;

    private boolean isBusy;
    private boolean isClosed;

    SliceReader(TaskServices tools, int index, SliceCheckpoint checkpoint) {
        this.tools = tools;
        this.index = index;
        this.checkpoint = checkpoint;
        this.windows = new LogWindows(tools.settings().timing(), checkpoint.settled());
    }

    int index() {
        return index;
    }

    /** It includes what Kafka has yet to acknowledge. */
    public SliceCheckpoint checkpoint() {
        return checkpoint;
    }

    void update(SliceCheckpoint next) {
        checkpoint = next;
    }

    public long head() {
        return windows.head();
    }

    /**
     * Takes in a sighting that shows no gap. A shorter TTL counts at once, and a longer one when all that was logged before
     * it has been read.
     */
    public void note(CdcTable.Ready source) {
        checkpoint =
                checkpoint.with(checkpoint.vigil().withAlteration(source.table().definedAt()));
        if (source.logTtl() != presentTtl) {
            presentTtl = source.logTtl();
            presentTtlSince = source.seenAt();
        }
        checkpoint = checkpoint.withLogTtl(
                checkpoint.settled() > presentTtlSince
                        ? presentTtl
                        : SliceCheckpoint.shorter(checkpoint.logTtl(), presentTtl));
    }

    /** The result of a query that is still running is ignored. */
    void close() {
        tools.remembered().addAndGet(isClosed ? 0 : -seen.size());
        isClosed = true;
    }

    /** Starts the next query, if one is due. */
    public boolean maybeRead(CdcTable.Ready source, TableBackoff trouble) {
        if (isBusy) {
            return false;
        }
        if (cursor == null) {
            LogWindows.Window window =
                    windows.next(source.starts(), source.seenAt(), tools.clock().millis());
            if (window == null) {
                return false;
            }
            cursor = LogQuery.Cursor.startOf(window);
        }
        LogQuery query = new LogQuery(tools, source, index, cursor);
        boolean readsBack = checkpoint.hasSnapshot();
        isBusy = true;
        tools.jobs().start(() -> news(query.run(), source, readsBack), page -> take(page, source), failure -> {
            isBusy = false;
            trouble.report(failure);
        });
        return true;
    }

    /** Runs with the query, while nothing else touches {@link #seen} and {@link #windows}. */
    private LogQuery.Result news(LogQuery.Result page, CdcTable.Ready source, boolean readsBack) {
        BaseTableLookup readBack = new BaseTableLookup(tools.cluster(), page.table(), source.defaultTtl());
        List<LogEntry> entries = new ArrayList<>();
        for (LogEntry entry : page.entries()) {
            LogRow row = entry.row();
            if (seen.contains(Seen.of(row))) {
                continue;
            }
            entries.add(!readsBack ? entry : isLate(row) ? readBack.ofLate(entry, windows.head()) : readBack.of(entry));
        }
        return new LogQuery.Result(page.table(), entries, page.next(), page.isLast());
    }

    private boolean isLate(LogRow row) {
        return row.millis() < windows.head() && row.millis() > forgottenUpTo;
    }

    private void take(LogQuery.Result page, CdcTable.Ready source) {
        isBusy = false;
        if (isClosed || checkpoint.hasLostWrites(source, tools.clock().millis())) {
            return;
        }
        LogWindows.Window window = page.next().window();
        if (!page.entries().isEmpty()) {
            tools.publisher().prepare(page.table());
        }
        for (LogEntry entry : page.entries()) {
            publish(page.table().name(), entry, isLate(entry.row()));
            if (!window.isFinal()) {
                remember(entry.row());
            }
        }
        cursor = page.isLast() ? null : page.next();
        if (page.isLast()) {
            windows.finish(window, page.next().isEmpty());
            checkpoint = checkpoint.settledAt(windows.settled());
            if (window.isFinal()) {
                int before = seen.size();
                seen.removeIf(each -> each.millis() < window.until());
                tools.remembered().addAndGet(seen.size() - before);
            }
        }
    }

    private void remember(LogRow row) {
        if (tools.remembered().get() >= REMEMBERED_PER_TASK) {
            forgottenUpTo = Math.max(forgottenUpTo, row.millis());
        } else if (seen.add(Seen.of(row))) {
            tools.remembered().incrementAndGet();
        }
    }

    /** What a sweep has found. */
    void publishLate(TableDefinition table, List<LogEntry> entries) {
        if (!entries.isEmpty()) {
            tools.publisher().prepare(table);
            entries.forEach(entry -> publish(table.name(), entry, true));
        }
    }

    private void publish(TableName table, LogEntry entry, boolean isLate) {
        LogRow row = entry.row();
        if (entry instanceof LogEntry.Decoded decoded) {
            Origin origin =
                    tools.origin(row.stream().toString(), row.sequence(), checkpoint.generationOf(row.millis()), false);
            tools.publisher().publish(table, decoded.change(), origin, row.toString());
            tools.metrics().changes.incrementAndGet();
            tools.metrics().lateChanges.addAndGet(isLate ? 1 : 0);
        } else {
            String reason = ((LogEntry.Unreadable) entry).reason() + "; a resync makes up for it, so discard this";
            tools.parking().park(table, row.toString(), reason, new byte[0]);
            if (row.millis() >= checkpoint.floor()) {
                checkpoint = checkpoint.with(checkpoint.vigil().stale());
            }
        }
    }
}
