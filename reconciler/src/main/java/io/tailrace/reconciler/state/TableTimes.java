package io.tailrace.reconciler.state;

import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.TableValues;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/**
 * Each table's time in one task. Rows are shown, expire and lose their tombstones by it, and never by the wall clock: while
 * input is late, the write that renews a TTL, or one that a tombstone must hide, may still be on its way.
 * {@code TableTimeTracker} moves it on.
 */
public final class TableTimes {
    /** What is stored may trail by this much. Each row keeps the time that it was shown at, so none comes back. */
    private static final long SAVE_MILLIS = 10_000;

    /** The same for a table that has had no change since, so that idle tables cost the changelog next to nothing. */
    private static final long IDLE_SAVE_MILLIS = 600_000;

    private record Times(long start, long complete, long saved) {
        static Times read(ByteBuffer in) {
            return new Times(in.getLong(0), in.getLong(Long.BYTES), in.getLong(Long.BYTES));
        }

        byte[] toBytes() {
            return ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(start)
                    .putLong(complete)
                    .array();
        }
    }

    private final Store store;
    private final TaskClock clock;
    private final Tables tables;
    private final TableValues<Times> times;
    private final Set<TableName> changed = new HashSet<>();
    private long inKafkaUntil;

    public TableTimes(Store store, TaskClock clock, Tables tables) {
        this.store = store;
        this.clock = clock;
        this.tables = tables;
        this.times = new TableValues<>(store, StoreKeys.TIMES, new Times(0, 0, 0), Times::read, Times::toBytes);
    }

    /**
     * The task has merged every write to the table that a running node logged before this time, in milliseconds. It is 0
     * until the first snapshot has arrived, and never falls.
     */
    public long completeUntil(TableName table) {
        return times.get(table).complete;
    }

    /** The time as of which the table's rows are shown, in milliseconds; 0 while nothing is known of it. */
    public long shownAt(TableName table) {
        Times known = times.get(table);
        return Math.min(clock.millis(), Math.max(known.start, known.complete));
    }

    public long expirySecond(StoredTable table) {
        return shownAt(table.name()) / 1000;
    }

    public long purgeSecond(StoredTable table) {
        return Math.min(clock.millis(), completeUntil(table.name())) / 1000;
    }

    /** Takes note of how far all running nodes have come. */
    public void noteCaughtUp(long caughtUpTo) {
        inKafkaUntil = Math.max(inKafkaUntil, caughtUpTo);
    }

    /**
     * Called before each change. A first snapshot shows rows as of the start of their capture, or else all that ever
     * expired would show until it ends. Where rows are held already, that start is unknown, and a guess could expire them.
     */
    public void begin(TableName table, long publishedAt) {
        changed.add(table);
        Times known = times.get(table);
        if (known.start == 0 && known.complete == 0) {
            boolean hasRows = tables.generations(table).stream()
                    .filter(StoredTable::takesChanges)
                    .map(StoredTable::dataKeys)
                    .anyMatch(data -> !store.keys(data.from(), data.until(), 1).isEmpty());
            long start = inKafkaUntil == 0 ? publishedAt : Math.min(publishedAt, inKafkaUntil);
            times.put(table, new Times(hasRows ? 1 : Math.max(1, Math.min(start, clock.millis())), 0, 0));
        }
    }

    public void advance(TableName table, long millis) {
        Times known = times.get(table);
        long complete = Math.max(known.complete, millis);
        if (complete - known.saved >= (changed.contains(table) ? SAVE_MILLIS : IDLE_SAVE_MILLIS)) {
            changed.remove(table);
            times.put(table, new Times(known.start, complete, complete));
        } else {
            times.putUnsaved(table, new Times(known.start, complete, known.saved));
        }
    }

    public void forget(TableName table) {
        times.remove(table);
        changed.remove(table);
    }
}
