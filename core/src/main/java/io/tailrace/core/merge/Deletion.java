package io.tailrace.core.merge;

/**
 * A tombstone over a partition, a range, a row or a collection. It hides all with the same timestamp or a lower one.
 *
 * @param timestamp the write timestamp, by convention in microseconds
 * @param second when it was made, by the coordinator's clock, in seconds since the epoch
 */
public record Deletion(long timestamp, long second) {
    /** Cassandra refuses writes with this timestamp, so it hides nothing. */
    public static final Deletion NONE = new Deletion(Long.MIN_VALUE, Cell.NEVER);

    public boolean isNone() {
        return timestamp == Long.MIN_VALUE;
    }

    public Deletion merge(Deletion other) {
        if (timestamp != other.timestamp) {
            return timestamp > other.timestamp ? this : other;
        }
        return second >= other.second ? this : other;
    }

    public Deletion filter(CellFilter sieve) {
        return isNone() || sieve.keeps(timestamp, second) ? this : NONE;
    }
}
