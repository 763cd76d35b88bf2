package io.tailrace.scylla;

import java.util.UUID;

/**
 * How far one slice of one table has come: its offset in Connect. Times are in milliseconds.
 *
 * @param logTtl the shortest under which the unread writes may have been logged; 0 for none
 * @param floor where the generation begins in the log. What was written before is left to its snapshot.
 * @param settled the log is read again from here
 * @param scanned the snapshot has every token of the slice up to this one
 */
record Checkpoint(
        UUID tableId,
        UUID logId,
        long logTtl,
        long generation,
        long floor,
        long settled,
        boolean hasSnapshot,
        long scanned,
        Vigil vigil) {
    /** ScyllaDB takes a timestamp this far ahead of its clock, and the log's TTL runs by the clock. */
    static final long FUTURE_MILLIS = 5_000;
    /** The oldest writes of a log are about to expire: a start there would count as a loss at once. */
    private static final long LEAST_HEAD_START_MILLIS = 30_000;

    /** @param wantsSnapshot if not, it starts with the oldest part of the log, unless that has writes which were truncated */
    static Checkpoint begin(Sighting.Ready source, long generation, int slice, boolean wantsSnapshot, long now) {
        long ttl = source.logTtl();
        long oldest = ttl == 0 ? 0 : now - ttl + Math.max(ttl / 10, LEAST_HEAD_START_MILLIS);
        long afterTruncated = source.truncatedAt() == 0 ? 0 : Math.min(source.truncatedAt(), now) + FUTURE_MILLIS;
        boolean hasSnapshot = wantsSnapshot || afterTruncated > oldest;
        return new Checkpoint(
                source.table().id(),
                source.logId(),
                ttl,
                generation,
                hasSnapshot ? Math.max(now, afterTruncated) : oldest,
                hasSnapshot ? now : oldest,
                hasSnapshot,
                Share.range(slice).after(),
                new Vigil(source.truncatedAt(), source.table().definedAt(), now, false));
    }

    Checkpoint settledAt(long time) {
        return new Checkpoint(tableId, logId, logTtl, generation, floor, time, hasSnapshot, scanned, vigil);
    }

    Checkpoint withLogTtl(long ttl) {
        return new Checkpoint(tableId, logId, ttl, generation, floor, settled, hasSnapshot, scanned, vigil);
    }

    Checkpoint with(Vigil next) {
        return new Checkpoint(tableId, logId, logTtl, generation, floor, settled, hasSnapshot, scanned, next);
    }

    /** Whether writes that it has not read may be gone from the log. */
    boolean hasLostWrites(Sighting.Ready source, long now) {
        return !logId.equals(source.logId()) || hasExpired(source.logTtl(), now);
    }

    /** Whether unread writes may have expired. A row keeps the TTL that it was logged with, whatever the table has now. */
    boolean hasExpired(long presentTtl, long now) {
        long ttl = shorter(logTtl, presentTtl);
        return ttl != 0 && settled - FUTURE_MILLIS < now - ttl;
    }

    static long shorter(long ttl, long other) {
        return ttl == 0 || other == 0 ? ttl + other : Math.min(ttl, other);
    }

    Checkpoint scannedTo(long token) {
        return new Checkpoint(tableId, logId, logTtl, generation, floor, settled, hasSnapshot, token, vigil);
    }

    /** The generation of a write. One from before the floor only reaches the rows that sinks have until the resync ends. */
    long generationOf(long writeMillis) {
        return writeMillis >= floor ? generation : generation - 1;
    }
}
