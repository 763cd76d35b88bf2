package io.tailrace.scylla.read;

import io.tailrace.scylla.offsets.SliceCheckpoint;

/**
 * When a row reached the log. Its TTL runs from then by the node's clock, whatever its timestamp, so what is left of that
 * tells its age to a second. Times are the worker's, in milliseconds.
 */
record LogArrival(long earliest, long latest) {
    /** A write shows a moment after its TTL has begun to run. */
    private static final long WRITE_MILLIS = 2_000;

    private static final long SECOND = 1_000;

    /** What a sweep does with a row. */
    enum Verdict {
        /** It came on time, or an earlier sweep has dealt with it. */
        KNOWN,
        /** Both readings of its stretch may have missed it. */
        LATE,
        /** It came after the snapshot may have passed, and must be merged with deletes that no SELECT showed. */
        BENEATH_SNAPSHOT
    }

    /** @param secondsLeft as a query between the two times showed it */
    static LogArrival of(long logTtl, int secondsLeft, long askedAt, long answeredAt) {
        long age = logTtl - secondsLeft * SECOND;
        return new LogArrival(askedAt - age - SECOND, answeredAt - age + SECOND);
    }

    long second() {
        return Math.floorDiv(earliest + (latest - earliest) / 2, SECOND);
    }

    /** In doubt a row is late, since a repeat is harmless. But no row that came on time may start a resync. */
    Verdict judge(long writeMillis, SliceCheckpoint slice, long rescan) {
        long shownBy = latest + WRITE_MILLIS;
        if (shownBy < slice.marks().swept() || shownBy < writeMillis + rescan) {
            return Verdict.KNOWN;
        }
        if (writeMillis >= slice.floor()) {
            return Verdict.LATE;
        }
        long scannedFrom = slice.floor() + Math.max(rescan / 2, rescan - 2 * WRITE_MILLIS);
        return earliest > scannedFrom ? Verdict.BENEATH_SNAPSHOT : Verdict.KNOWN;
    }
}
