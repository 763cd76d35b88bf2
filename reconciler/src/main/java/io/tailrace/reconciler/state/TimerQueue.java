package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.util.List;

/** Stored timers on one generation's data keys, in order of time. Finding what is due costs what is due, whatever the tables hold. */
public final class TimerQueue {
    public record Timer(long second, ByteString dataKey) {}

    private final Store store;
    private final ByteString area;
    private final ByteString data;
    private final LegacyTimers legacy;

    /** No timer sorts before it. Starting there also steps over what RocksDB still keeps of timers that have fired. */
    private ByteString floor;

    TimerQueue(Store store, ByteString area, int slot, LegacyTimers legacy) {
        this.store = store;
        this.area = StoreKeys.about(area, slot);
        this.data = StoreKeys.dataOf(slot);
        this.legacy = legacy;
        this.floor = this.area;
    }

    /**
     * Sees to it that the key's one timer fires no later than the second. An earlier one is left to fire in vain, which
     * saves two writes each time a TTL is renewed.
     *
     * @param armed the second of the key's timer, or {@link Cell#NEVER}
     */
    void arm(ByteString dataKey, long armed, long second) {
        if (second < armed) {
            cancel(dataKey, armed);
            ByteString key = key(second, dataKey);
            store.put(key, new byte[0]);
            floor = key.compareTo(floor) < 0 ? key : floor;
        }
    }

    void cancel(ByteString dataKey, long armed) {
        if (armed != Cell.NEVER) {
            store.delete(key(armed, dataKey));
            legacy.cancel(dataKey, armed);
        }
    }

    /** Removes the timer. Returns whether it was still there. */
    public boolean take(Timer timer) {
        ByteString key = key(timer.second(), timer.dataKey());
        boolean present = store.get(key) != null;
        store.delete(key);
        return present;
    }

    /** The first timers that are due. Each stays until it is {@link #take taken}. */
    public List<Timer> due(long now, int limit) {
        ByteString until = key(Math.max(now, -1) + 1, data);
        if (floor.compareTo(until) >= 0) {
            return List.of();
        }
        List<ByteString> keys = store.keys(floor, until, limit);
        floor = keys.isEmpty() ? until : keys.get(0);
        return keys.stream()
                .map(key -> new Timer(
                        key.buffer().getLong(area.size()),
                        StoreKeys.join(data, StoreKeys.tail(key, area.size() + Long.BYTES))))
                .toList();
    }

    private ByteString key(long second, ByteString dataKey) {
        return new ByteSink()
                .put(area)
                .putFixed(Math.max(second, 0), Long.BYTES)
                .put(StoreKeys.tail(dataKey, data.size()))
                .toByteString();
    }
}
