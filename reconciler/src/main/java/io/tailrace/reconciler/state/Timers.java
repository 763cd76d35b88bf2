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
    private final TableTimes progress;
    private final Duration leastHorizon;
    private final LegacyTimers sharedExpiries;
    private final LegacyTimers sharedPurges;
    private final Map<Integer, Queues> bySlot = new HashMap<>();

    public Timers(Store store, TableTimes progress, Duration leastHorizon) {
        this.store = store;
        this.progress = progress;
        this.leastHorizon = leastHorizon;
        this.sharedExpiries = new LegacyTimers(store, StoreKeys.SHARED_EXPIRIES);
        this.sharedPurges = new LegacyTimers(store, StoreKeys.SHARED_PURGES);
    }

    public Queues of(int slot) {
        Queues queues = bySlot.get(slot);
        if (queues == null) {
            queues = new Queues(
                    new TimerQueue(store, StoreKeys.EXPIRIES, slot, sharedExpiries),
                    new TimerQueue(store, StoreKeys.PURGES, slot, sharedPurges));
            bySlot.put(slot, queues);
        }
        return queues;
    }

    /** Moves some of the timers of format 1, and returns whether there were any. */
    public boolean migrate(int limit) {
        return sharedExpiries.move(
                        limit,
                        timer -> arm(timer.dataKey(), DueTimes.NONE, new DueTimes(timer.second(), Cell.NEVER, 0)))
                || sharedPurges.move(
                        limit,
                        timer -> arm(timer.dataKey(), DueTimes.NONE, new DueTimes(Cell.NEVER, timer.second(), 0)));
    }

    /** Keeps the tombstones and expired cells that are still within the horizon. */
    public CellFilter withinHorizon(StoredTable table, DueTimes upkeep) {
        return CellFilter.purging(progress.purgeSecond(table) - upkeep.lag() - horizon(table));
    }

    /** The upkeep that a value needs, given its next expiry and the first death in it. Nothing is stored yet. */
    public DueTimes plan(StoredTable table, DueTimes armed, long nextExpiry, long firstDeath) {
        if (firstDeath == Cell.NEVER) {
            return planAt(new DueTimes(armed.expiry(), armed.purge(), 0), nextExpiry, Cell.NEVER);
        }
        long purge = firstDeath + armed.lag() + horizon(table);
        // A value is planned for again when its expiry timer fires, so a later purge needs no timer yet.
        return planAt(armed, nextExpiry, purge < nextExpiry ? purge : Cell.NEVER);
    }

    public static DueTimes planAt(DueTimes armed, long expiry, long purge) {
        return new DueTimes(Math.min(armed.expiry(), expiry), Math.min(armed.purge(), purge), armed.lag());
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
