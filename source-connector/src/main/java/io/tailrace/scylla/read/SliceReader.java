package io.tailrace.scylla.read;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.TokenRange;
import io.tailrace.events.Origin;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.log.LogEntry;
import io.tailrace.scylla.log.LogRow;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.TableBackoff;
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

    private final TaskServices task;
    private final int index;
    private final QueryPool.Slot slot;
    private final LogWindows windows;
    private final Set<Seen> seen = new HashSet<>();
    private SliceCheckpoint checkpoint;
    private LogQuery.@Nullable Cursor cursor;
    private long presentTtl = -1;
    private long presentTtlSince;
    /** Up to this time, a row that is not in {@link #seen} may still have been published. */
    private long forgottenUpTo = Long.MIN_VALUE;

    SliceReader(TaskServices task, int index, SliceCheckpoint checkpoint, TableBackoff backoff) {
        this.task = task;
        this.index = index;
        this.slot = task.queries().slot(backoff);
        this.checkpoint = checkpoint;
        this.windows = new LogWindows(task.settings().timing(), checkpoint.settled());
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

    /** The tokens that the generation's snapshot has yet to read. */
    TokenRange unscanned() {
        long end = TaskShare.range(index).upTo();
        return new TokenRange(checkpoint.hasSnapshot() ? checkpoint.scanned() : end, end);
    }

    public long head() {
        return windows.head();
    }

    /**
     * Takes in a state of the table that shows no gap. A shorter TTL counts at once, and a longer one when all that was logged before
     * it has been read.
     */
    public void note(CdcTable.Ready source) {
        checkpoint =
                checkpoint.with(checkpoint.marks().withAlteration(source.table().definedAt()));
        if (source.logTtl() != presentTtl) {
            presentTtl = source.logTtl();
            presentTtlSince = source.seenAt();
        }
        checkpoint = checkpoint.withLogTtl(
                checkpoint.settled() > presentTtlSince
                        ? presentTtl
                        : SliceCheckpoint.shorter(checkpoint.logTtl(), presentTtl));
    }

    void close() {
        task.remembered().addAndGet(-seen.size());
        slot.close();
    }

    /** Starts the next query, if one is due. */
    public boolean maybeRead(CdcTable.Ready source) {
        if (!slot.isReady()) {
            return false;
        }
        if (cursor == null) {
            LogWindows.Window window =
                    windows.next(source.starts(), source.seenAt(), task.clock().millis());
            if (window == null) {
                return false;
            }
            cursor = LogQuery.Cursor.startOf(window);
        }
        LogQuery query = new LogQuery(task, source, index, cursor);
        boolean hasSnapshot = checkpoint.hasSnapshot();
        slot.start(() -> unseen(query.run(), source, hasSnapshot), page -> take(page, source));
        return true;
    }

    /** Runs with the query, while nothing else touches {@link #seen} and {@link #windows}. */
    private LogQuery.Result unseen(LogQuery.Result page, CdcTable.Ready source, boolean hasSnapshot) {
        BaseTableLookup lookup = new BaseTableLookup(task.cluster(), page.table(), source.defaultTtl(), windows.head());
        List<LogEntry> entries = page.entries().stream()
                .filter(entry -> !seen.contains(Seen.of(entry.row())))
                .map(entry -> hasSnapshot ? lookup.complete(entry, isLate(entry.row())) : entry)
                .toList();
        return new LogQuery.Result(page.table(), entries, page.next(), page.isLast());
    }

    private boolean isLate(LogRow row) {
        return row.millis() < windows.head() && row.millis() > forgottenUpTo;
    }

    private void take(LogQuery.Result page, CdcTable.Ready source) {
        if (checkpoint.hasLostWrites(source, task.clock().millis())) {
            return;
        }
        LogWindows.Window window = page.next().window();
        for (LogEntry entry : page.entries()) {
            publish(page.table(), entry, isLate(entry.row()));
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
                task.remembered().addAndGet(seen.size() - before);
            }
        }
    }

    private void remember(LogRow row) {
        if (task.remembered().get() >= REMEMBERED_PER_TASK) {
            forgottenUpTo = Math.max(forgottenUpTo, row.millis());
        } else if (seen.add(Seen.of(row))) {
            task.remembered().incrementAndGet();
        }
    }

    void publish(TableDefinition table, LogEntry entry, boolean isLate) {
        LogRow row = entry.row();
        if (entry instanceof LogEntry.Decoded decoded) {
            Origin origin =
                    task.origin(row.stream().toString(), row.sequence(), checkpoint.generationOf(row.millis()), false);
            task.publisher().publish(table, decoded.change(), origin, row.toString());
            task.metrics().changes.incrementAndGet();
            task.metrics().lateChanges.addAndGet(isLate ? 1 : 0);
        } else if (row.millis() >= checkpoint.floor()) {
            // One from before the floor is left to the snapshot.
            String reason =
                    ((LogEntry.Unreadable) entry).reason() + "; a resync makes up for it, and removes this entry";
            task.publisher().park(table.name(), row.toString(), reason, new byte[0]);
            checkpoint = checkpoint.with(checkpoint.marks().stale());
        }
    }
}
