package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** One stored value for each table name, cached. */
public final class TableValues<V> {
    private final Store store;
    private final ByteString area;
    private final V absent;
    private final Function<ByteBuffer, V> reader;
    private final Function<V, byte[]> writer;
    private final Map<TableName, V> cache = new HashMap<>();

    /** @param absent stands for a value that is not stored */
    public TableValues(
            Store store, ByteString area, V absent, Function<ByteBuffer, V> reader, Function<V, byte[]> writer) {
        this.store = store;
        this.area = area;
        this.absent = absent;
        this.reader = reader;
        this.writer = writer;
    }

    /** A number that is 0 until it is stored. */
    public static TableValues<Integer> ofInts(Store store, ByteString area) {
        return new TableValues<>(
                store,
                area,
                0,
                ByteBuffer::getInt,
                number -> ByteString.ofInt(number).array());
    }

    public V get(TableName table) {
        V value = cache.get(table);
        if (value == null) {
            ByteBuffer stored = store.get(StoreKeys.about(area, table));
            value = stored == null ? absent : reader.apply(stored);
            cache.put(table, value);
        }
        return value;
    }

    public void put(TableName table, V value) {
        cache.put(table, value);
        store.put(StoreKeys.about(area, table), writer.apply(value));
    }

    /** Changes the value for this life of the task, without a write. */
    public void putUnsaved(TableName table, V value) {
        cache.put(table, value);
    }

    public void remove(TableName table) {
        cache.remove(table);
        store.delete(StoreKeys.about(area, table));
    }
}
