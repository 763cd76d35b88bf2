package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.util.List;
import java.util.function.Consumer;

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
            store.delete(new ByteSink()
                    .put(area)
                    .putFixed(Math.max(second, 0), Long.BYTES)
                    .put(dataKey)
                    .toByteString());
        }
    }

    /** Hands over some timers, and returns whether there were any. */
    boolean move(int limit, Consumer<TimerQueue.Timer> to) {
        List<ByteString> keys = isEmpty ? List.of() : store.keys(from, StoreKeys.endOf(area), limit);
        for (ByteString key : keys) {
            to.accept(new TimerQueue.Timer(
                    key.buffer().getLong(area.size()), StoreKeys.tail(key, area.size() + Long.BYTES)));
            store.delete(key);
            from = key;
        }
        isEmpty = keys.isEmpty();
        return !isEmpty;
    }
}
