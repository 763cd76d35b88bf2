package io.tailrace.sink.iceberg.index;

import io.tailrace.sink.iceberg.values.KeyHash;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** One table's part of an {@link IndexStore}: values by a key's hash. Writes are buffered until {@link #flush}. */
final class IndexSpace {
    /** As many keys as go to RocksDB in one call. */
    static final int CHUNK = 4096;

    private final IndexStore store;
    private final int space;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte @Nullable []> values = new ArrayList<>();
    private boolean isEmpty = true;

    IndexSpace(IndexStore store) {
        this.store = store;
        this.space = store.newSpace();
    }

    /** @param value null removes the key */
    void put(KeyHash key, byte @Nullable [] value) {
        keys.add(bytesOf(key));
        values.add(value);
        if (keys.size() == CHUNK) {
            flush();
        }
    }

    void flush() {
        if (keys.isEmpty()) {
            return;
        }
        isEmpty = false;
        store.use(db -> {
            try (WriteBatch batch = new WriteBatch();
                    WriteOptions unlogged = new WriteOptions().setDisableWAL(true)) {
                for (int i = 0; i < keys.size(); i++) {
                    if (values.get(i) == null) {
                        batch.delete(keys.get(i));
                    } else {
                        batch.put(keys.get(i), values.get(i));
                    }
                }
                db.write(unlogged, batch);
            }
            return true;
        });
        keys.clear();
        values.clear();
    }

    List<byte @Nullable []> get(List<KeyHash> wanted) {
        return isEmpty || wanted.isEmpty()
                ? Collections.nCopies(wanted.size(), null)
                : store.use(db ->
                        db.multiGetAsList(wanted.stream().map(this::bytesOf).toList()));
    }

    /** Up to a chunk of the entries after that key, in the order of their bytes. */
    Map<KeyHash, byte[]> page(@Nullable KeyHash after) {
        return store.use(db -> {
            Map<KeyHash, byte[]> page = new LinkedHashMap<>();
            try (RocksIterator entries = db.newIterator()) {
                entries.seek(after == null ? prefix(space) : bytesOf(after));
                for (; entries.isValid() && page.size() < CHUNK; entries.next()) {
                    ByteBuffer key = ByteBuffer.wrap(entries.key());
                    if (key.getInt() != space) {
                        break;
                    }
                    page.put(new KeyHash(key.getLong(), key.getLong()), entries.value());
                }
                entries.status();
            }
            page.remove(after);
            return page;
        });
    }

    void drop() {
        if (!isEmpty) {
            store.use(db -> {
                db.deleteRange(prefix(space), prefix(space + 1));
                return true;
            });
        }
    }

    private static byte[] prefix(int space) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(space).array();
    }

    private byte[] bytesOf(KeyHash key) {
        return ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES)
                .putInt(space)
                .putLong(key.high())
                .putLong(key.low())
                .array();
    }
}
