package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Each table's time in one task. Rows are shown, expire and lose their tombstones by it, and never by the wall clock: while
 * input is late, the write that renews a TTL, or one that a tombstone must hide, may still be on its way.
 * {@link Pacer} moves it on.
 */
final class Progress {
    /** What is stored may trail by this much. Each row keeps the time that it was shown at, so none comes back. */
    private static final long SAVE_MILLIS = 10_000;

    private static final class Times {
        long start;
        long complete;
        long saved;
    }

    private final Store store;
    private final Clocks clocks;
    private final Tables tables;
    private final Map<TableName, Times> times = new HashMap<>();
    private long inKafkaUntil;

    Progress(Store store, Clocks clocks, Tables tables) {
        this.store = store;
        this.clocks = clocks;
        this.tables = tables;
    }

    /**
     * The task has merged every write to the table that a running node logged before this time, in milliseconds. It is 0
     * until the first snapshot has arrived, and never falls.
     */
    long completeUntil(TableName table) {
        return of(table).complete;
    }

    /** The time as of which the table's rows are shown, in milliseconds; 0 while nothing is known of it. */
    long shownAt(TableName table) {
        Times known = of(table);
        return Math.min(clocks.millis(), Math.max(known.start, known.complete));
    }

    long expirySecond(Table table) {
        return shownAt(table.definition().name()) / 1000;
    }

    long purgeSecond(Table table) {
        return Math.min(clocks.millis(), completeUntil(table.definition().name())) / 1000;
    }

    /** Takes note of how far all running nodes have come, which is 0 again whenever an agent starts. */
    void hear(long caughtUpTo) {
        inKafkaUntil = Math.max(inKafkaUntil, caughtUpTo);
    }

    /**
     * Called before each change. A first snapshot shows rows as of the start of their capture, or else all that ever
     * expired would show until it ends. Where rows are held already, that start is unknown, and a guess could expire them.
     */
    void begin(TableName table, long publishedAt) {
        Times known = of(table);
        if (known.start == 0 && known.complete == 0) {
            boolean hasRows = tables.generations(table).stream()
                    .filter(Table::takesChanges)
                    .map(Table::dataKeys)
                    .anyMatch(data -> !store.keys(data.from(), data.until(), 1).isEmpty());
            long start = inKafkaUntil == 0 ? publishedAt : Math.min(publishedAt, inKafkaUntil);
            known.start = hasRows ? 1 : Math.max(1, Math.min(start, clocks.millis()));
            save(table, known);
        }
    }

    void advance(TableName table, long millis) {
        Times known = of(table);
        known.complete = Math.max(known.complete, millis);
        if (known.complete - known.saved >= SAVE_MILLIS) {
            save(table, known);
        }
    }

    void forget(TableName table) {
        times.remove(table);
        store.delete(Keys.about(Keys.PROGRESS, table));
    }

    private void save(TableName table, Times known) {
        known.saved = known.complete;
        store.put(
                Keys.about(Keys.PROGRESS, table),
                new ByteSink()
                        .putFixed(known.start, Long.BYTES)
                        .putFixed(known.complete, Long.BYTES)
                        .toArray());
    }

    private Times of(TableName table) {
        Times known = times.get(table);
        if (known == null) {
            known = new Times();
            ByteBuffer stored = store.get(Keys.about(Keys.PROGRESS, table));
            if (stored != null) {
                known.start = stored.getLong();
                known.complete = stored.getLong();
                known.saved = known.complete;
            }
            times.put(table, known);
        }
        return known;
    }
}
