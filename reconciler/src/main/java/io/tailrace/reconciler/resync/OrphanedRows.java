package io.tailrace.reconciler.resync;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowReader;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Rows of an earlier table of the same name that a {@link StateSeeder} finds undeleted. Their keys may have other types, so each
 * is kept as its last event, and deleted under the definition of that event.
 */
final class OrphanedRows {
    private static final int STEP = 64;

    private final TaskState task;
    private final ByteString prefix;
    private final RowReader rows;
    private ByteString from;
    private boolean mayHaveAny;

    OrphanedRows(TaskState task, TableName table, RowReader rows) {
        this.task = task;
        this.prefix = StoreKeys.about(StoreKeys.STRAYS, table);
        this.rows = rows;
        this.from = prefix;
        this.mayHaveAny = !task.store().keys(prefix, StoreKeys.endOf(prefix), 1).isEmpty();
    }

    void add(byte[] recordKey, byte[] event) {
        ByteString key = key(recordKey);
        mayHaveAny = true;
        // One that the changelog would refuse was written under a far higher limit, or by someone else.
        if (task.limit().excess(key, event) <= 0) {
            task.store().put(key, event);
        }
    }

    void remove(byte[] recordKey) {
        if (mayHaveAny) {
            task.store().delete(key(recordKey));
        }
    }

    /**
     * Returns whether there were any.
     *
     * @throws Refusal if the deletes cannot be published now
     */
    boolean deleteSome() {
        List<ByteString> keys = task.store().keys(from, StoreKeys.endOf(prefix), STEP);
        for (ByteString key : keys) {
            ByteBuffer stored = requireNonNull(task.store().get(key));
            RowReader.Read event =
                    rows.read(ByteString.read(stored, stored.remaining()).array());
            // Without values, which may be those of a column that has been excluded since.
            task.output()
                    .emit(
                            event.table(),
                            new RowEvent(
                                    event.row().keyOnly(),
                                    null,
                                    Cause.TRUNCATE,
                                    task.clocks().micros()));
            task.store().delete(key);
            from = key;
        }
        return !keys.isEmpty();
    }

    static void forget(Store store, TableName table) {
        ByteString prefix = StoreKeys.about(StoreKeys.STRAYS, table);
        List<ByteString> keys = store.keys(prefix, StoreKeys.endOf(prefix), STEP);
        while (!keys.isEmpty()) {
            keys.forEach(store::delete);
            keys = store.keys(keys.get(keys.size() - 1), StoreKeys.endOf(prefix), STEP);
        }
    }

    private ByteString key(byte[] recordKey) {
        return new ByteSink().put(prefix).put(0).put(ByteString.wrap(recordKey)).toByteString();
    }
}
