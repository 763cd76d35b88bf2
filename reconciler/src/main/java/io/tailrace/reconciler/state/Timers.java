package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.CellFilter;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** When stored values are next looked at: to emit an expiry, or to forget tombstones that have passed the horizon. */
public final class Timers {
    /** Each generation has its own, since each table has its own time. */
    public record Queues(TimerQueue expiries, TimerQueue purges) {}

    private final Store store;
    private final TableTimes times;
    private final Duration leastHorizon;
    private final LegacyTimers legacyExpiries;
    private final LegacyTimers legacyPurges;
    private final Map<Integer, Queues> bySlot = new HashMap<>();

    public Timers(Store store, TableTimes times, Duration leastHorizon) {
        this.store = store;
        this.times = times;
        this.leastHorizon = leastHorizon;
        this.legacyExpiries = new LegacyTimers(store, StoreKeys.LEGACY_EXPIRIES);
        this.legacyPurges = new LegacyTimers(store, StoreKeys.LEGACY_PURGES);
    }

    public Queues of(int slot) {
        Queues queues = bySlot.get(slot);
        if (queues == null) {
            queues = new Queues(
                    new TimerQueue(store, StoreKeys.EXPIRIES, slot, legacyExpiries),
                    new TimerQueue(store, StoreKeys.PURGES, slot, legacyPurges));
            bySlot.put(slot, queues);
        }
        return queues;
    }

    /** Moves some of the timers of format 1, and returns whether there were any. */
    public boolean migrate(int limit) {
        return legacyExpiries.move(limit, slot -> of(slot).expiries)
                || legacyPurges.move(limit, slot -> of(slot).purges);
    }

    /** Keeps the tombstones and expired cells that are still within the horizon. */
    public CellFilter withinHorizon(StoredTable table, DueTimes due) {
        return CellFilter.purging(times.purgeSecond(table) - due.lag() - horizon(table));
    }

    /** The due times that a value needs, given its next expiry and the first death in it. Nothing is stored yet. */
    public DueTimes plan(StoredTable table, DueTimes armed, long nextExpiry, long firstDeath) {
        if (firstDeath == Cell.NEVER) {
            return new DueTimes(armed.expiry(), armed.purge(), 0).noLaterThan(nextExpiry, Cell.NEVER);
        }
        long purge = firstDeath + armed.lag() + horizon(table);
        // A value is planned for again when its expiry timer fires, so a later purge needs no timer yet.
        return armed.noLaterThan(nextExpiry, purge < nextExpiry ? purge : Cell.NEVER);
    }

    public void arm(ByteString dataKey, DueTimes armed, DueTimes planned) {
        Queues queues = of(StoreKeys.slotOf(dataKey));
        queues.expiries().arm(dataKey, armed.expiry(), planned.expiry());
        queues.purges().arm(dataKey, armed.purge(), planned.purge());
    }

    public void cancel(ByteString dataKey, DueTimes armed) {
        Queues queues = of(StoreKeys.slotOf(dataKey));
        queues.expiries().cancel(dataKey, armed.expiry());
        queues.purges().cancel(dataKey, armed.purge());
    }

    private long horizon(StoredTable table) {
        return horizon(table.definition(), leastHorizon).toSeconds();
    }

    public static Duration horizon(TableDefinition table, Duration least) {
        return Duration.ofSeconds(Math.max(table.gcGraceSeconds(), least.toSeconds()));
    }
}
