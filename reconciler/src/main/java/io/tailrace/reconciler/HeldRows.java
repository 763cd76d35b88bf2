package io.tailrace.reconciler;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An index of the rows whose events are held back: to try them again, and to count them. */
@SuppressWarnings("EnumOrdinal") // The order of Cause is part of the format.
final class HeldRows {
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
    private final Clocks clocks;
    private final Map<Integer, Tally> tallies = new HashMap<>();

    HeldRows(Store store, Clocks clocks) {
        this.store = store;
        this.clocks = clocks;
    }

    long count(Table table, Delivery.Hold hold) {
        Tally tally = of(table.slot());
        return hold == Delivery.Hold.WAITING ? tally.waiting : tally.unfit;
    }

    /** Notes a row's new state, and what its event is to say. */
    void move(ByteString dataKey, Delivery.Hold from, Delivery.Hold to, Trigger trigger) {
        if (from != to) {
            release(dataKey, from);
            add(dataKey, to, 1);
        }
        if (to != Delivery.Hold.NONE) {
            store.put(
                    Keys.join(area(to), dataKey),
                    new ByteSink()
                            .put(trigger.cause().ordinal())
                            .putFixed(trigger.timestamp(), Long.BYTES)
                            .toArray());
        }
    }

    void release(ByteString dataKey, Delivery.Hold from) {
        if (from != Delivery.Hold.NONE) {
            store.delete(Keys.join(area(from), dataKey));
            add(dataKey, from, -1);
        }
    }

    /**
     * Has one row tried again, and returns whether one was due. Waiting rows take turns, with a pause after each refusal. An
     * unfit row is tried once after each start, since only a change to it or to the settings can help.
     */
    boolean retry(Table table, BiConsumer<ByteString, Trigger> attempt) {
        Tally tally = of(table.slot());
        if (tally.waiting > 0 && tally.mayRetry.getAsBoolean()) {
            long before = tally.waiting;
            tally.waitingFrom = visit(Keys.WAITING, table, tally.waitingFrom, attempt);
            if (tally.waitingFrom != null && tally.waiting >= before) {
                tally.mayRetry = clocks.after(RETRY_MILLIS);
            }
            return true;
        }
        if (tally.unfit > 0 && !tally.hasTriedUnfit) {
            tally.unfitFrom = visit(Keys.UNFIT, table, tally.unfitFrom, attempt);
            tally.hasTriedUnfit = tally.unfitFrom == null;
            return true;
        }
        return false;
    }

    /** Returns where to go on, or null at the end. */
    private @Nullable ByteString visit(
            ByteString area, Table table, @Nullable ByteString from, BiConsumer<ByteString, Trigger> attempt) {
        Span data = table.dataKeys();
        List<ByteString> keys =
                store.keys(from == null ? Keys.join(area, data.from()) : from, Keys.join(area, data.until()), 1);
        if (keys.isEmpty()) {
            return null;
        }
        ByteBuffer in = requireNonNull(store.get(keys.get(0)));
        attempt.accept(Keys.tail(keys.get(0), area.size()), new Trigger(Cause.values()[in.get()], in.getLong()));
        return Keys.next(keys.get(0));
    }

    private void add(ByteString dataKey, Delivery.Hold hold, int amount) {
        if (hold == Delivery.Hold.NONE) {
            return;
        }
        int slot = Keys.slotOf(dataKey);
        Tally tally = of(slot);
        tally.waiting += hold == Delivery.Hold.WAITING ? amount : 0;
        tally.unfit += hold == Delivery.Hold.UNFIT ? amount : 0;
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
        return Keys.join(Keys.HELD_COUNTS, ByteString.ofInt(slot));
    }

    private static ByteString area(Delivery.Hold hold) {
        return hold == Delivery.Hold.WAITING ? Keys.WAITING : Keys.UNFIT;
    }
}
