package io.tailrace.agent.imports;

/**
 * An upper bound on the partitions that a table's coming flushes may hold: the changes that the commit log had for it, less
 * those that are known to be flushed. Too high a bound can hide an import, and too low a one causes a needless resync.
 */
final class PartitionBudget {
    /** For a memtable that was filling before the agent counted. */
    static final long UNKNOWN = 1L << 50;

    /** No flush takes so long, from the switch of its memtable to its commit. */
    private static final long FLUSH_MILLIS = 600_000;

    private long logged;
    private long flushed;
    private long loggedLongAgo;
    private long loggedAtMark;
    private long markedAt;
    private long loggedBeforeFlush;

    PartitionBudget(long left) {
        logged = left;
    }

    long left() {
        return Math.min(UNKNOWN, logged - flushed);
    }

    void add(long changes) {
        logged += changes;
    }

    /** The count that {@link #flushedUpTo} takes. */
    long logged() {
        return logged;
    }

    /** Called at each look at the table's files. */
    void looked(long now, boolean sawFlush) {
        if (sawFlush) {
            loggedBeforeFlush = loggedLongAgo;
        }
        if (markedAt == 0 || now < markedAt || now - markedAt >= FLUSH_MILLIS) {
            loggedLongAgo = now < markedAt ? loggedLongAgo : loggedAtMark;
            loggedAtMark = logged;
            markedAt = now;
        }
    }

    /** Overwrites leave budget unspent, which lapses once a flush has surely taken them. */
    void spend(long partitions) {
        flushedUpTo(Math.max(flushed + partitions, loggedBeforeFlush));
    }

    void flushedUpTo(long count) {
        flushed = Math.max(flushed, count);
    }
}
