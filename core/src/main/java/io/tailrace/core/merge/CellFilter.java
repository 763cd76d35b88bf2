package io.tailrace.core.merge;

/** Decides which cells and tombstones stay. */
@FunctionalInterface
public interface CellFilter {
    /** @param deathSecond when it was deleted or expires; {@link Cell#NEVER} for a plain cell */
    boolean keeps(long timestamp, long deathSecond);

    /** Keeps what a deletion at the timestamp does not hide. */
    static CellFilter newerThan(long deletedUpTo) {
        return (timestamp, deathSecond) -> timestamp > deletedUpTo;
    }

    /** Forgets tombstones and expired cells that died in or before the second. */
    static CellFilter purging(long second) {
        return (timestamp, deathSecond) -> deathSecond > second;
    }
}
