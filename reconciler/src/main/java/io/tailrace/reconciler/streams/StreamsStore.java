package io.tailrace.reconciler.streams;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A Kafka Streams store as a {@link Store}. */
record StreamsStore(KeyValueStore<Bytes, byte[]> store) implements Store {
    @Override
    public @Nullable ByteBuffer get(ByteString key) {
        byte[] value = store.get(bytes(key));
        return value == null ? null : ByteBuffer.wrap(value);
    }

    @Override
    public void put(ByteString key, byte[] value) {
        store.put(bytes(key), value);
    }

    /** Putting null deletes too, and spares the read of the old value. */
    @Override
    public void delete(ByteString key) {
        store.put(bytes(key), null);
    }

    @Override
    public List<ByteString> keys(ByteString from, ByteString until, int limit) {
        List<ByteString> keys = new ArrayList<>();
        if (from.compareTo(until) >= 0) {
            return keys;
        }
        try (KeyValueIterator<Bytes, byte[]> entries = store.range(bytes(from), bytes(until))) {
            while (keys.size() < limit && entries.hasNext()) {
                keys.add(ByteString.wrap(entries.next().key.get()));
            }
        }
        keys.remove(until);
        return keys;
    }

    private static Bytes bytes(ByteString key) {
        return Bytes.wrap(key.array());
    }
}
