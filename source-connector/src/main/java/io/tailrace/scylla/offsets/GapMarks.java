package io.tailrace.scylla.offsets;

/**
 * What a slice has noted of the things that its log does not show in order. Times are in milliseconds.
 *
 * @param truncatedAt the latest TRUNCATE that its generation accounts for, by a node's clock
 * @param alteredAt the timestamp, in microseconds, of the latest ALTER that is known to have left no gap in the log
 * @param swept every write that reached the log before this time has been found, however old its timestamp
 * @param isStale whether it has met a write that only a snapshot can account for
 */
public record GapMarks(long truncatedAt, long alteredAt, long swept, boolean isStale) {
    public GapMarks withAlteration(long timestamp) {
        return new GapMarks(truncatedAt, Math.max(alteredAt, timestamp), swept, isStale);
    }

    public GapMarks sweptTo(long time) {
        return new GapMarks(truncatedAt, alteredAt, Math.max(swept, time), isStale);
    }

    public GapMarks stale() {
        return new GapMarks(truncatedAt, alteredAt, swept, true);
    }
}
