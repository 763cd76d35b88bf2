package io.tailrace.agent.imports;

import io.tailrace.agent.jmx.FlushCount;
import io.tailrace.agent.sstable.SSTableOrigin;
import io.tailrace.agent.sstable.SSTableOrigin.LogPosition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for one table's SSTables, to find data that did not come through the commit log. It acts on proof alone:
 *
 * <ul>
 *   <li>A new file that this node did not write, that is neither a flush nor a rewrite of files that went, or that was
 *       flushed while the node kept no {@code cdc_raw}.
 *   <li>Files of more flushes than the node has made, as when they are another table's.
 *   <li>More partitions than there can be. A flush adds at most one for each logged change, a compaction takes away those
 *       that its history says it merged, and nothing else adds any. This finds files that came and went unseen.
 * </ul>
 */
final class SSTableLedger {
    /** Cassandra writes a compaction's history a moment after its files. */
    static final long QUIET_MILLIS = 3_000;

    /** How long that may take where the agent cannot wait for quiet. */
    private static final long HISTORY_DELAY_MILLIS = 1_000;

    private static final int MAX_FLUSHES = 1_000;

    /** A name can come back for another file, after a restart of the node. */
    record File(String name, long bytes) {
        /** Ids rise with time, be they numbers or the longer, fixed-width kind. */
        static final Comparator<File> BY_AGE =
                Comparator.comparingInt((File file) -> file.id().length()).thenComparing(File::id);

        private String id() {
            return name.split("-", -1)[1];
        }
    }

    /** What has happened since the last audit, at the time {@code since}. */
    record Period(long since, LogPosition flushedBefore, long growth, boolean hasChanged, boolean mayHaveMerged) {}

    /** The partitions of each file. */
    final Map<File, Long> files = new HashMap<>();

    /** Foreign files that no snapshot has held. They may not be loaded yet: a refresh renames them, and a restart does not. */
    final Set<File> foreignFiles = new HashSet<>();

    /** The flushes whose files have come since the node's count was read. */
    final Set<LogPosition> flushes = new HashSet<>();

    final PartitionBudget budget;
    FlushCount flushCount = FlushCount.UNKNOWN;
    LogPosition lastFlush = LogPosition.NONE;
    /** Null until the files have been seen. */
    @Nullable
    Period period;
    /** Why the table needs a resync. */
    @Nullable
    String finding;

    private long changedAt;
    private boolean isFlushing;

    SSTableLedger(@Nullable Period period, long budget, long now) {
        this.period = period;
        this.budget = new PartitionBudget(budget);
        this.changedAt = now;
    }

    /** For a table all of whose rows should be in the log. */
    static SSTableLedger sinceBirth(long bornAt) {
        return new SSTableLedger(new Period(bornAt, LogPosition.NONE, 0, false, false), 0, bornAt);
    }

    /**
     * @param came the files that are new
     * @param wasLogged whether the node kept {@code cdc_raw} at the time of a segment
     * @param wasPaused whether files may have come and gone since the last look
     */
    void look(Map<File, SSTableOrigin> came, List<File> went, LongPredicate wasLogged, boolean wasPaused, long now) {
        Period before = period;
        LogPosition previous = lastFlush;
        long growth = 0;
        for (File file : went) {
            growth -= files.getOrDefault(file, 0L);
            files.remove(file);
            if (foreignFiles.remove(file)) {
                find("the foreign SSTable " + file.name() + " was loaded");
            }
        }
        for (Map.Entry<File, SSTableOrigin> entry : came.entrySet()) {
            File file = entry.getKey();
            LogPosition flushedAt = entry.getValue().flushedAt();
            boolean isExplained = before == null
                    || flushedAt.isAfter(before.flushedBefore())
                    || went.stream().anyMatch(input -> File.BY_AGE.compare(input, file) < 0);
            if (before != null && !(entry.getValue().isOwn() && isExplained)) {
                foreignFiles.add(file);
                find("the SSTable " + file.name() + " did not come through the commit log");
            } else if (entry.getValue().isOwn() && flushedAt.isAfter(previous)) {
                if (before != null && !wasLogged.test(flushedAt.segment())) {
                    find("the SSTable " + file.name() + " was written while the node ran without CDC");
                }
                lastFlush = flushedAt.isAfter(lastFlush) ? flushedAt : lastFlush;
            }
            if (before != null
                    && flushedAt.isAfter(before.flushedBefore())
                    && !foreignFiles.contains(file)
                    && flushes.size() < MAX_FLUSHES) {
                flushes.add(flushedAt);
            }
            files.put(file, entry.getValue().partitions());
            growth += entry.getValue().partitions();
        }
        budget.looked(now, before != null && lastFlush.isAfter(previous));
        if (before == null) {
            restartPeriod(now);
        } else if (!came.isEmpty() || !went.isEmpty()) {
            changedAt = now;
            boolean mayHaveMerged = before.mayHaveMerged() || wasPaused || !went.isEmpty();
            period = new Period(before.since(), before.flushedBefore(), before.growth() + growth, true, mayHaveMerged);
        }
        changedAt = Math.min(changedAt, now);
    }

    /** Called before each look. Flushes may end in any order, so there is no audit while there is one. */
    void flushing(boolean isUnderWay) {
        isFlushing = isUnderWay;
    }

    /** Whether the agent has counted all that the files hold, and the history tells of all their compactions. */
    boolean canAudit(long lookedAt, long caughtUpTo) {
        return period != null
                && period.hasChanged()
                && !isFlushing
                && lookedAt - changedAt >= QUIET_MILLIS
                && caughtUpTo >= changedAt;
    }

    void audit(Period closed, TableActivity.Counts counts, long lookedAt) {
        FlushCount count = counts.flushes();
        long seen = flushes.stream()
                .filter(flush -> flush.segment() >= count.nodeStartedAt())
                .count();
        if (seen > count.since(flushCount)) {
            find("it has SSTables from a flush that was not its own");
        }
        flushes.clear();
        flushCount = count;
        long added = closed.growth() + counts.merged();
        long allowed = lastFlush.isAfter(closed.flushedBefore()) ? budget.left() : 0;
        if (added > allowed) {
            find("its SSTables hold " + (added - allowed) + " more partitions than the commit log explains");
        } else {
            budget.spend(Math.max(0, added));
        }
        period = new Period(Math.max(closed.since(), lookedAt), lastFlush, 0, false, false);
    }

    /** Begins a new period, with no verdict on the partitions of the last. It is audited soon, to read the node's count. */
    void restartPeriod(long now) {
        LogPosition flushed = !isFlushing ? lastFlush : period == null ? LogPosition.NONE : period.flushedBefore();
        period = new Period(now + HISTORY_DELAY_MILLIS, flushed, 0, true, false);
        changedAt = now;
    }

    /** Segment ids start from the node's clock, which may have been put back. */
    void segmentsAreBefore(long segment) {
        if (period != null && lastFlush.segment() >= segment) {
            lastFlush = LogPosition.NONE;
            period =
                    new Period(period.since(), lastFlush, period.growth(), period.hasChanged(), period.mayHaveMerged());
        }
    }

    void nodeRestarted() {
        foreignFiles.stream().findAny().ifPresent(file -> find("the foreign SSTable " + file.name() + " was loaded"));
    }

    private void find(String reason) {
        finding = finding == null ? reason : finding;
    }
}
