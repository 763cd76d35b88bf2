package io.tailrace.sink.iceberg.index;

import io.tailrace.sink.iceberg.values.KeyHash;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The keys that one commit changes, each with the {@link RowPlace} of its new row. It takes 24 bytes a slot, and holds no objects
 * for the collector to trace. Slots follow the order of the hashes, in which RocksDB is quickest.
 */
public final class KeyChanges {
    public static final long ABSENT = 0;
    public static final long DELETED = -1;

    private static final int LONGS = 3;

    private int bits = 4;
    private long[] slots = new long[LONGS << bits];
    private int size;

    public int size() {
        return size;
    }

    public long get(KeyHash key) {
        return slots[slotOf(key.high(), key.low()) + 2];
    }

    /** Returns the key's earlier place. */
    public long put(KeyHash key, long place) {
        long earlier = put(key.high(), key.low(), place);
        if (earlier == ABSENT && ++size > (1 << bits) / 4 * 3) {
            long[] old = slots;
            slots = new long[LONGS << ++bits];
            for (int at = 0; at < old.length; at += LONGS) {
                if (old[at + 2] != ABSENT) {
                    put(old[at], old[at + 1], old[at + 2]);
                }
            }
        }
        return earlier;
    }

    private long put(long high, long low, long place) {
        int at = slotOf(high, low);
        long earlier = slots[at + 2];
        slots[at] = high;
        slots[at + 1] = low;
        slots[at + 2] = place;
        return earlier;
    }

    private int slotOf(long high, long low) {
        int at = LONGS * (int) (high >>> (Long.SIZE - bits));
        while (slots[at + 2] != ABSENT && (slots[at] != high || slots[at + 1] != low)) {
            at = (at + LONGS) % slots.length;
        }
        return at;
    }

    void forEachChunk(int most, BiConsumer<List<KeyHash>, long[]> chunks) {
        List<KeyHash> keys = new ArrayList<>();
        long[] places = new long[Math.min(most, size)];
        for (int at = 0; at < slots.length; at += LONGS) {
            if (slots[at + 2] != ABSENT) {
                places[keys.size()] = slots[at + 2];
                keys.add(new KeyHash(slots[at], slots[at + 1]));
            }
            if (keys.size() == most || at + LONGS == slots.length) {
                chunks.accept(keys, places);
                keys.clear();
            }
        }
    }
}
