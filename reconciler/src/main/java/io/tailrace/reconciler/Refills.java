package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** How often each table's row topic has been lost. A row that was last emitted under another count is emitted again. */
final class Refills {
    private final Store store;
    private final Map<TableName, Integer> counts = new HashMap<>();

    Refills(Store store) {
        this.store = store;
    }

    int of(TableName table) {
        Integer count = counts.get(table);
        if (count == null) {
            ByteBuffer stored = store.get(Keys.about(Keys.REFILLS, table));
            count = stored == null ? 0 : stored.getInt();
            counts.put(table, count);
        }
        return count;
    }

    void raise(TableName table) {
        int count = of(table) + 1;
        counts.put(table, count);
        store.put(Keys.about(Keys.REFILLS, table), ByteString.ofInt(count).array());
    }

    void forget(TableName table) {
        counts.remove(table);
        store.delete(Keys.about(Keys.REFILLS, table));
    }
}
