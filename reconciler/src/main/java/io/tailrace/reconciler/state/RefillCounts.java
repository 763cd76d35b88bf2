package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** How often each table's row topic has been lost. A row that was last emitted under another count is emitted again. */
public final class RefillCounts {
    private final Store store;
    private final Map<TableName, Integer> counts = new HashMap<>();

    public RefillCounts(Store store) {
        this.store = store;
    }

    public int of(TableName table) {
        Integer count = counts.get(table);
        if (count == null) {
            ByteBuffer stored = store.get(StoreKeys.about(StoreKeys.REFILLS, table));
            count = stored == null ? 0 : stored.getInt();
            counts.put(table, count);
        }
        return count;
    }

    public void raise(TableName table) {
        int count = of(table) + 1;
        counts.put(table, count);
        store.put(
                StoreKeys.about(StoreKeys.REFILLS, table),
                ByteString.ofInt(count).array());
    }

    public void forget(TableName table) {
        counts.remove(table);
        store.delete(StoreKeys.about(StoreKeys.REFILLS, table));
    }
}
