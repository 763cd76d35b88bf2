package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.EmitState.Status;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import io.tailrace.support.clocks.Interval;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An index of the rows whose events are held back: to try them again, and to count them. */
public final class UnsentRows {

    /** One generation's unsent rows, and how far this life of the task has gone over them. */
    private static final class Tally {
        long waiting;
        long withheld;

        @Nullable
        ByteString waitingFrom;

        @Nullable
        ByteString withheldFrom;

        boolean hasTriedWithheld;
        final Interval retries = new Interval(Duration.ofSeconds(2));
    }

    private final Store store;
    private final TaskClock clock;
    private final Map<Integer, Tally> tallies = new HashMap<>();

    public UnsentRows(Store store, TaskClock clock) {
        this.store = store;
        this.clock = clock;
    }

    public long count(StoredTable table, Status status) {
        Tally tally = of(table.slot());
        return status == Status.WAITING ? tally.waiting : tally.withheld;
    }

    /** Notes a row's new state, and what its event is to say. */
    public void move(ByteString dataKey, Status from, Status to, Trigger trigger) {
        if (from != to) {
            release(dataKey, from);
            add(dataKey, to, 1);
        }
        if (to != Status.SETTLED) {
            ByteSink value = trigger.write(new ByteSink());
            store.put(StoreKeys.join(area(to), dataKey), value.toArray());
        }
    }

    public void release(ByteString dataKey, Status from) {
        if (from != Status.SETTLED) {
            store.delete(StoreKeys.join(area(from), dataKey));
            add(dataKey, from, -1);
        }
    }

    /**
     * Has one row tried again, and returns whether one was due. Waiting rows take turns, with a pause after each refusal. A
     * withheld row is tried once after each start, since only a change to it or to the settings can help.
     */
    public boolean retry(StoredTable table, BiConsumer<ByteString, Trigger> attempt) {
        Tally tally = of(table.slot());
        if (tally.waiting > 0 && tally.retries.isDue(clock.millis())) {
            long before = tally.waiting;
            tally.waitingFrom = visit(StoreKeys.WAITING, table, tally.waitingFrom, attempt);
            if (tally.waitingFrom != null && tally.waiting >= before) {
                tally.retries.restart(clock.millis());
            }
            return true;
        }
        if (tally.withheld > 0 && !tally.hasTriedWithheld) {
            tally.withheldFrom = visit(StoreKeys.WITHHELD, table, tally.withheldFrom, attempt);
            tally.hasTriedWithheld = tally.withheldFrom == null;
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
        Trigger trigger = Trigger.read(requireNonNull(store.get(keys.get(0))));
        attempt.accept(StoreKeys.tail(keys.get(0), area.size()), trigger);
        return StoreKeys.next(keys.get(0));
    }

    private void add(ByteString dataKey, Status status, int amount) {
        if (status == Status.SETTLED) {
            return;
        }
        int slot = StoreKeys.slotOf(dataKey);
        Tally tally = of(slot);
        tally.waiting += status == Status.WAITING ? amount : 0;
        tally.withheld += status == Status.WITHHELD ? amount : 0;
        if (tally.waiting == 0 && tally.withheld == 0) {
            store.delete(countKey(slot));
        } else {
            ByteBuffer out = ByteBuffer.allocate(2 * Long.BYTES);
            store.put(
                    countKey(slot),
                    out.putLong(tally.waiting).putLong(tally.withheld).array());
        }
    }

    private Tally of(int slot) {
        return tallies.computeIfAbsent(slot, unused -> {
            Tally tally = new Tally();
            ByteBuffer stored = store.get(countKey(slot));
            if (stored != null) {
                tally.waiting = stored.getLong();
                tally.withheld = stored.getLong();
            }
            return tally;
        });
    }

    private static ByteString countKey(int slot) {
        return StoreKeys.about(StoreKeys.UNSENT_COUNTS, slot);
    }

    private static ByteString area(Status status) {
        return status == Status.WAITING ? StoreKeys.WAITING : StoreKeys.WITHHELD;
    }
}
