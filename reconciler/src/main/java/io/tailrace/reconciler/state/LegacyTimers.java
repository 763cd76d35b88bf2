package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.util.List;
import java.util.function.IntFunction;

/** A queue of format 1, which held the timers of all tables. They move to each table's own, the earliest first. */
final class LegacyTimers {
    private final Store store;
    private final ByteString area;
    private ByteString from;
    private boolean isEmpty;

    LegacyTimers(Store store, ByteString area) {
        this.store = store;
        this.area = area;
        this.from = area;
        this.isEmpty = store.keys(area, StoreKeys.endOf(area), 1).isEmpty();
    }

    void cancel(ByteString dataKey, long second) {
        if (!isEmpty) {
            store.delete(StoreKeys.join(StoreKeys.join(area, ByteString.ofLong(Math.max(second, 0))), dataKey));
        }
    }

    /** Moves some timers to the queues of their slots, and returns whether there were any. */
    boolean move(int limit, IntFunction<TimerQueue> queues) {
        List<ByteString> keys = isEmpty ? List.of() : store.keys(from, StoreKeys.endOf(area), limit);
        for (ByteString key : keys) {
            ByteString dataKey = StoreKeys.tail(key, area.size() + Long.BYTES);
            long second = key.buffer().getLong(area.size());
            queues.apply(StoreKeys.slotOf(dataKey)).arm(dataKey, Cell.NEVER, second);
            store.delete(key);
            from = key;
        }
        isEmpty = keys.isEmpty();
        return !isEmpty;
    }
}
