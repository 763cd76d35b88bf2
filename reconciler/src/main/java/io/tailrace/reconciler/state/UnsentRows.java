package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An index of the rows whose events are held back: to try them again, and to count them. */
@SuppressWarnings("EnumOrdinal")
public // The order of Cause is part of the format.
final class UnsentRows {
    private static final long RETRY_MILLIS = 2_000;

    /** One generation's held rows, and how far this life of the task has gone over them. */
    private static final class Tally {
        long waiting;
        long unfit;

        @Nullable
        ByteString waitingFrom;

        @Nullable
        ByteString unfitFrom;

        boolean hasTriedUnfit;
        BooleanSupplier mayRetry = () -> true;
    }

    private final Store store;
    private final TaskClock clocks;
    private final Map<Integer, Tally> tallies = new HashMap<>();

    public UnsentRows(Store store, TaskClock clocks) {
        this.store = store;
        this.clocks = clocks;
    }

    public long count(StoredTable table, EmitState.Hold hold) {
        Tally tally = of(table.slot());
        return hold == EmitState.Hold.WAITING ? tally.waiting : tally.unfit;
    }

    /** Notes a row's new state, and what its event is to say. */
    public void move(ByteString dataKey, EmitState.Hold from, EmitState.Hold to, Trigger trigger) {
        if (from != to) {
            release(dataKey, from);
            add(dataKey, to, 1);
        }
        if (to != EmitState.Hold.NONE) {
            store.put(
                    StoreKeys.join(area(to), dataKey),
                    new ByteSink()
                            .put(trigger.cause().ordinal())
                            .putFixed(trigger.timestamp(), Long.BYTES)
                            .toArray());
        }
    }

    public void release(ByteString dataKey, EmitState.Hold from) {
        if (from != EmitState.Hold.NONE) {
            store.delete(StoreKeys.join(area(from), dataKey));
            add(dataKey, from, -1);
        }
    }

    /**
     * Has one row tried again, and returns whether one was due. Waiting rows take turns, with a pause after each refusal. An
     * unfit row is tried once after each start, since only a change to it or to the settings can help.
     */
    public boolean retry(StoredTable table, BiConsumer<ByteString, Trigger> attempt) {
        Tally tally = of(table.slot());
        if (tally.waiting > 0 && tally.mayRetry.getAsBoolean()) {
            long before = tally.waiting;
            tally.waitingFrom = visit(StoreKeys.WAITING, table, tally.waitingFrom, attempt);
            if (tally.waitingFrom != null && tally.waiting >= before) {
                tally.mayRetry = clocks.after(RETRY_MILLIS);
            }
            return true;
        }
        if (tally.unfit > 0 && !tally.hasTriedUnfit) {
            tally.unfitFrom = visit(StoreKeys.UNFIT, table, tally.unfitFrom, attempt);
            tally.hasTriedUnfit = tally.unfitFrom == null;
            return true;
        }
        return false;
    }

    /** Returns where to go on, or null at the end. */
    private @Nullable ByteString visit(
            ByteString area, StoredTable table, @Nullable ByteString from, BiConsumer<ByteString, Trigger> attempt) {
        Span data = table.dataKeys();
        List<ByteString> keys = store.keys(
                from == null ? StoreKeys.join(area, data.from()) : from, StoreKeys.join(area, data.until()), 1);
        if (keys.isEmpty()) {
            return null;
        }
        ByteBuffer in = requireNonNull(store.get(keys.get(0)));
        attempt.accept(StoreKeys.tail(keys.get(0), area.size()), new Trigger(Cause.values()[in.get()], in.getLong()));
        return StoreKeys.next(keys.get(0));
    }

    private void add(ByteString dataKey, EmitState.Hold hold, int amount) {
        if (hold == EmitState.Hold.NONE) {
            return;
        }
        int slot = StoreKeys.slotOf(dataKey);
        Tally tally = of(slot);
        tally.waiting += hold == EmitState.Hold.WAITING ? amount : 0;
        tally.unfit += hold == EmitState.Hold.UNFIT ? amount : 0;
        if (tally.waiting == 0 && tally.unfit == 0) {
            store.delete(countKey(slot));
        } else {
            store.put(
                    countKey(slot),
                    new ByteSink()
                            .putFixed(tally.waiting, Long.BYTES)
                            .putFixed(tally.unfit, Long.BYTES)
                            .toArray());
        }
    }

    private Tally of(int slot) {
        return tallies.computeIfAbsent(slot, unused -> {
            Tally tally = new Tally();
            ByteBuffer stored = store.get(countKey(slot));
            if (stored != null) {
                tally.waiting = stored.getLong();
                tally.unfit = stored.getLong();
            }
            return tally;
        });
    }

    private static ByteString countKey(int slot) {
        return StoreKeys.join(StoreKeys.HELD_COUNTS, ByteString.ofInt(slot));
    }

    private static ByteString area(EmitState.Hold hold) {
        return hold == EmitState.Hold.WAITING ? StoreKeys.WAITING : StoreKeys.UNFIT;
    }
}
