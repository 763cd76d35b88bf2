package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Each table's time in one task. Rows are shown, expire and lose their tombstones by it, and never by the wall clock: while
 * input is late, the write that renews a TTL, or one that a tombstone must hide, may still be on its way.
 * {@code TableTimeTracker} moves it on.
 */
public final class TableTimes {
    /** What is stored may trail by this much. Each row keeps the time that it was shown at, so none comes back. */
    private static final long SAVE_MILLIS = 10_000;

    private static final class Times {
        long start;
        long complete;
        long saved;
    }

    private final Store store;
    private final TaskClock clocks;
    private final Tables tables;
    private final Map<TableName, Times> times = new HashMap<>();
    private long inKafkaUntil;

    public TableTimes(Store store, TaskClock clocks, Tables tables) {
        this.store = store;
        this.clocks = clocks;
        this.tables = tables;
    }

    /**
     * The task has merged every write to the table that a running node logged before this time, in milliseconds. It is 0
     * until the first snapshot has arrived, and never falls.
     */
    public long completeUntil(TableName table) {
        return of(table).complete;
    }

    /** The time as of which the table's rows are shown, in milliseconds; 0 while nothing is known of it. */
    public long shownAt(TableName table) {
        Times known = of(table);
        return Math.min(clocks.millis(), Math.max(known.start, known.complete));
    }

    public long expirySecond(StoredTable table) {
        return shownAt(table.definition().name()) / 1000;
    }

    public long purgeSecond(StoredTable table) {
        return Math.min(clocks.millis(), completeUntil(table.definition().name())) / 1000;
    }

    /** Takes note of how far all running nodes have come, which is 0 again whenever an agent starts. */
    public void hear(long caughtUpTo) {
        inKafkaUntil = Math.max(inKafkaUntil, caughtUpTo);
    }

    /**
     * Called before each change. A first snapshot shows rows as of the start of their capture, or else all that ever
     * expired would show until it ends. Where rows are held already, that start is unknown, and a guess could expire them.
     */
    public void begin(TableName table, long publishedAt) {
        Times known = of(table);
        if (known.start == 0 && known.complete == 0) {
            boolean hasRows = tables.generations(table).stream()
                    .filter(StoredTable::takesChanges)
                    .map(StoredTable::dataKeys)
                    .anyMatch(data -> !store.keys(data.from(), data.until(), 1).isEmpty());
            long start = inKafkaUntil == 0 ? publishedAt : Math.min(publishedAt, inKafkaUntil);
            known.start = hasRows ? 1 : Math.max(1, Math.min(start, clocks.millis()));
            save(table, known);
        }
    }

    public void advance(TableName table, long millis) {
        Times known = of(table);
        known.complete = Math.max(known.complete, millis);
        if (known.complete - known.saved >= SAVE_MILLIS) {
            save(table, known);
        }
    }

    public void forget(TableName table) {
        times.remove(table);
        store.delete(StoreKeys.about(StoreKeys.PROGRESS, table));
    }

    private void save(TableName table, Times known) {
        known.saved = known.complete;
        store.put(
                StoreKeys.about(StoreKeys.PROGRESS, table),
                new ByteSink()
                        .putFixed(known.start, Long.BYTES)
                        .putFixed(known.complete, Long.BYTES)
                        .toArray());
    }

    private Times of(TableName table) {
        Times known = times.get(table);
        if (known == null) {
            known = new Times();
            ByteBuffer stored = store.get(StoreKeys.about(StoreKeys.PROGRESS, table));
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
