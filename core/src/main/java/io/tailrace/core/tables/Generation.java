package io.tailrace.core.tables;

/**
 * The numbers of a table's generations. They only grow, and two of them tell by themselves what happened in between, so
 * a reader needs no record but the change in its hand.
 *
 * <p>A resync adds one. A TRUNCATE, or a new table under the name, goes to the first number after the next million. A
 * DROP goes to that million itself.
 */
public final class Generation {
    /** Lower than that of any table. */
    public static final long NONE = 0;

    private static final long LIFE = 1_000_000;

    private Generation() {}

    public static long afterDrop(long generation) {
        return (life(generation) + 1) * LIFE;
    }

    public static long afterReset(long generation) {
        return afterDrop(generation) + 1;
    }

    public static boolean isDropped(long generation) {
        return generation % LIFE == 0;
    }

    /** Whether the table's rows begin with it, and no resync has been asked for since. */
    public static boolean isFirstOfItsRows(long generation) {
        return generation % LIFE == 1;
    }

    /** Whether the rows of the one generation are gone in the other. */
    public static boolean isReset(long from, long to) {
        return life(from) != life(to) || isDropped(to);
    }

    private static long life(long generation) {
        return Math.floorDiv(generation - 1, LIFE);
    }
}
