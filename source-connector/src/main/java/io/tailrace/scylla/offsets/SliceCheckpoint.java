package io.tailrace.scylla.offsets;

import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.config.TaskShare;
import java.util.UUID;

/**
 * How far one slice of one table has come: its offset in Connect. Times are in milliseconds.
 *
 * @param logTtl the shortest under which the unread writes may have been logged; 0 for none
 * @param floor where the generation begins in the log. What was written before is left to its snapshot.
 * @param settled the log is read again from here
 * @param scanned the snapshot has every token of the slice up to this one
 */
public record SliceCheckpoint(
        UUID tableId,
        UUID logId,
        long logTtl,
        long generation,
        long floor,
        long settled,
        boolean hasSnapshot,
        long scanned,
        GapMarks marks) {
    /** ScyllaDB takes a timestamp this far ahead of its clock, and the log's TTL runs by the clock. */
    public static final long FUTURE_MILLIS = 5_000;
    /** The oldest writes of a log are about to expire: a start there would count as a loss at once. */
    private static final long LEAST_HEAD_START_MILLIS = 30_000;

    /** @param wantsSnapshot if not, it starts with the oldest part of the log, unless that has writes which were truncated */
    public static SliceCheckpoint begin(
            CdcTable.Ready source, long generation, int slice, boolean wantsSnapshot, long now) {
        long ttl = source.logTtl();
        long oldest = ttl == 0 ? 0 : now - ttl + Math.max(ttl / 10, LEAST_HEAD_START_MILLIS);
        long afterTruncated = source.truncatedAt() == 0 ? 0 : Math.min(source.truncatedAt(), now) + FUTURE_MILLIS;
        boolean hasSnapshot = wantsSnapshot || afterTruncated > oldest;
        return new SliceCheckpoint(
                source.table().id(),
                source.logId(),
                ttl,
                generation,
                hasSnapshot ? Math.max(now, afterTruncated) : oldest,
                hasSnapshot ? now : oldest,
                hasSnapshot,
                TaskShare.range(slice).after(),
                new GapMarks(source.truncatedAt(), source.table().definedAt(), now, false));
    }

    public SliceCheckpoint settledAt(long time) {
        return new SliceCheckpoint(tableId, logId, logTtl, generation, floor, time, hasSnapshot, scanned, marks);
    }

    public SliceCheckpoint withLogTtl(long ttl) {
        return new SliceCheckpoint(tableId, logId, ttl, generation, floor, settled, hasSnapshot, scanned, marks);
    }

    public SliceCheckpoint with(GapMarks next) {
        return new SliceCheckpoint(tableId, logId, logTtl, generation, floor, settled, hasSnapshot, scanned, next);
    }

    /** Whether writes that it has not read may be gone from the log. */
    public boolean hasLostWrites(CdcTable.Ready source, long now) {
        return !logId.equals(source.logId()) || hasExpired(source.logTtl(), now);
    }

    /** Whether unread writes may have expired. A row keeps the TTL that it was logged with, whatever the table has now. */
    public boolean hasExpired(long presentTtl, long now) {
        long ttl = shorter(logTtl, presentTtl);
        return ttl != 0 && settled - FUTURE_MILLIS < now - ttl;
    }

    public static long shorter(long ttl, long other) {
        return ttl == 0 || other == 0 ? ttl + other : Math.min(ttl, other);
    }

    public SliceCheckpoint scannedTo(long token) {
        return new SliceCheckpoint(tableId, logId, logTtl, generation, floor, settled, hasSnapshot, token, marks);
    }

    /** The generation of a write. One from before the floor only reaches the rows that sinks have until the resync ends. */
    public long generationOf(long writeMillis) {
        return writeMillis >= floor ? generation : generation - 1;
    }
}
