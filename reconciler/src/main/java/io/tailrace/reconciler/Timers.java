package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.CellFilter;
import io.tailrace.core.tables.TableDefinition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** When stored values are next looked at: to emit an expiry, or to forget tombstones that have passed the horizon. */
final class Timers {
    /** Each generation has its own, since each table has its own time. */
    record Queues(TimerQueue expiries, TimerQueue purges) {}

    private final Store store;
    private final Progress progress;
    private final Duration leastHorizon;
    private final SharedTimers sharedExpiries;
    private final SharedTimers sharedPurges;
    private final Map<Integer, Queues> bySlot = new HashMap<>();

    Timers(Store store, Progress progress, Duration leastHorizon) {
        this.store = store;
        this.progress = progress;
        this.leastHorizon = leastHorizon;
        this.sharedExpiries = new SharedTimers(store, Keys.SHARED_EXPIRIES);
        this.sharedPurges = new SharedTimers(store, Keys.SHARED_PURGES);
    }

    Queues of(int slot) {
        Queues queues = bySlot.get(slot);
        if (queues == null) {
            queues = new Queues(
                    new TimerQueue(store, Keys.EXPIRIES, slot, sharedExpiries),
                    new TimerQueue(store, Keys.PURGES, slot, sharedPurges));
            bySlot.put(slot, queues);
        }
        return queues;
    }

    /** Moves some of the timers of format 1, and returns whether there were any. */
    boolean migrate(int limit) {
        return sharedExpiries.move(
                        limit, timer -> arm(timer.dataKey(), Upkeep.NONE, new Upkeep(timer.second(), Cell.NEVER, 0)))
                || sharedPurges.move(
                        limit, timer -> arm(timer.dataKey(), Upkeep.NONE, new Upkeep(Cell.NEVER, timer.second(), 0)));
    }

    /** Keeps the tombstones and expired cells that are still within the horizon. */
    CellFilter withinHorizon(Table table, Upkeep upkeep) {
        return CellFilter.purging(progress.purgeSecond(table) - upkeep.lag() - horizon(table));
    }

    /** The upkeep that a value needs, given its next expiry and the first death in it. Nothing is stored yet. */
    Upkeep plan(Table table, Upkeep armed, long nextExpiry, long firstDeath) {
        if (firstDeath == Cell.NEVER) {
            return planAt(new Upkeep(armed.expiry(), armed.purge(), 0), nextExpiry, Cell.NEVER);
        }
        long purge = firstDeath + armed.lag() + horizon(table);
        // A value is planned for again when its expiry timer fires, so a later purge needs no timer yet.
        return planAt(armed, nextExpiry, purge < nextExpiry ? purge : Cell.NEVER);
    }

    static Upkeep planAt(Upkeep armed, long expiry, long purge) {
        return new Upkeep(Math.min(armed.expiry(), expiry), Math.min(armed.purge(), purge), armed.lag());
    }

    void arm(ByteString dataKey, Upkeep armed, Upkeep planned) {
        Queues queues = of(Keys.slotOf(dataKey));
        queues.expiries().arm(dataKey, armed.expiry(), planned.expiry());
        queues.purges().arm(dataKey, armed.purge(), planned.purge());
    }

    void cancel(ByteString dataKey, Upkeep armed) {
        Queues queues = of(Keys.slotOf(dataKey));
        queues.expiries().cancel(dataKey, armed.expiry());
        queues.purges().cancel(dataKey, armed.purge());
    }

    private long horizon(Table table) {
        return horizon(table.definition(), leastHorizon).toSeconds();
    }

    static Duration horizon(TableDefinition table, Duration least) {
        return Duration.ofSeconds(Math.max(table.gcGraceSeconds(), least.toSeconds()));
    }
}
