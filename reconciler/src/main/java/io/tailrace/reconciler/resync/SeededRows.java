package io.tailrace.reconciler.resync;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.registry.WireFormat;
import io.tailrace.support.errors.TailraceException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Stores what the records of a row topic say, for a {@link StateSeeder}. Whatever else is in the topic is skipped.
 *
 * <p>Orphans are undeleted rows of an earlier table of the same name. Their keys may have other types, so each is kept as its
 * last event, and deleted under the definition of that event.
 */
final class SeededRows {
    private static final int STEP = 64;

    private final Environment environment;
    private final TaskState task;
    private final StoredTable table;
    private final RowReader rows;
    private final Predicate<PartitionKey> isOurs;
    private final Map<TableDefinition, StoredTable> written = new HashMap<>();
    private final ByteString orphans;
    private ByteString nextOrphan;
    private boolean mayHaveOrphans;

    SeededRows(Environment environment, TaskState task, StoredTable table, Predicate<PartitionKey> isOurs) {
        this.environment = environment;
        this.task = task;
        this.table = table;
        this.rows = new RowReader(environment.registry());
        this.isOurs = isOurs;
        orphans = StoreKeys.about(StoreKeys.ORPHANS, table.name());
        nextOrphan = orphans;
        mayHaveOrphans =
                !task.store().keys(orphans, StoreKeys.endOf(orphans), 1).isEmpty();
    }

    /** A delete's own event comes before its tombstone, and compaction takes it only with all before it. */
    void take(ConsumerRecord<byte[], byte[]> record) {
        if (record.key() == null || record.value() == null) {
            return;
        }
        RowReader.Read event;
        ByteString dataKey;
        try {
            event = read(record.value());
            RowImage row = event.row();
            dataKey = isOfTable(event.table()) ? table.rowKey(row.key(), row.clustering()) : null;
        } catch (RuntimeException e) {
            // The schema of someone else's record may well be denied for good.
            boolean looksForeign = record.headers().lastHeader(CqlParameters.ROW_VERSION) == null;
            if (e instanceof TailraceException && !(e instanceof RegistryDeniedException && looksForeign)) {
                throw e;
            }
            // Its message could quote the record.
            String place = "offset " + record.offset() + " of partition " + record.partition();
            String what = "Skipping a record of " + record.topic() + " that is no row event of its table";
            environment.monitor().warn(what, place + ", " + e.getClass().getSimpleName());
            return;
        }
        task.meta().stayAbove(event.rowVersion());
        if (!isOurs.test(event.row().key())) {
            return;
        }
        ByteString orphan = StoreKeys.join(StoreKeys.next(orphans), ByteString.wrap(record.key()));
        if (dataKey == null && !event.deleted()) {
            mayHaveOrphans = true;
            // One that the changelog would refuse was written under a far higher limit, or by someone else.
            if (task.limit().excess(orphan, record.value()) <= 0) {
                task.store().put(orphan, record.value());
            }
        } else if (mayHaveOrphans) {
            task.store().delete(orphan);
        }
        if (dataKey != null) {
            put(dataKey, event);
        }
    }

    /**
     * Returns whether there were any.
     *
     * @throws Refusal if the deletes cannot be published
     */
    boolean deleteSomeOrphans() {
        List<ByteString> keys = task.store().keys(nextOrphan, StoreKeys.endOf(orphans), STEP);
        for (ByteString key : keys) {
            ByteBuffer stored = requireNonNull(task.store().get(key));
            RowReader.Read last =
                    rows.read(ByteString.read(stored, stored.remaining()).array());
            // Without values, which may be those of a column that has been excluded since.
            RowImage row = last.row().keyOnly();
            RowEvent deletion =
                    new RowEvent(row, null, Cause.TRUNCATE, task.clock().micros());
            task.output().emit(last.table(), deletion);
            task.store().delete(key);
            nextOrphan = key;
        }
        return !keys.isEmpty();
    }

    static void forgetOrphans(Store store, TableName table) {
        ByteString prefix = StoreKeys.about(StoreKeys.ORPHANS, table);
        List<ByteString> keys = store.keys(prefix, StoreKeys.endOf(prefix), STEP);
        while (!keys.isEmpty()) {
            keys.forEach(store::delete);
            keys = store.keys(keys.get(keys.size() - 1), StoreKeys.endOf(prefix), STEP);
        }
    }

    private RowReader.Read read(byte[] value) {
        RowReader.Read event = rows.read(value);
        // Bytes that only happen to decode must not pass for a row, or take the versions to the end of their range.
        if (environment.registry().schema(WireFormat.schemaId(value)).getField("before") == null
                || !event.table().name().equals(table.name())
                || event.rowVersion() <= 0
                || event.rowVersion() > Long.MAX_VALUE / 2) {
            throw new IllegalArgumentException();
        }
        return event;
    }

    private boolean isOfTable(TableDefinition other) {
        return other.id().equals(table.definition().id()) && other.hasKeyLike(table.definition());
    }

    private void put(ByteString dataKey, RowReader.Read event) {
        RowImage image = event.row();
        if (event.deleted()) {
            task.store().delete(dataKey);
            return;
        }
        StoredTable then = written.computeIfAbsent(
                event.table(), definition -> new StoredTable(0, StoredTable.Role.RETIRED, 0, definition));
        Map<String, ColumnData> cells = new HashMap<>();
        image.values().forEach((column, value) -> {
            if (table.showsLike(then, column)) {
                cells.put(column, Cell.live(0, value));
            }
        });
        long shape = then.shape(image.values().keySet());
        byte[] value = valueOf(image, cells, shape);
        // From under a higher limit. Without its values it differs from what the resync brings, and is emitted again.
        task.store().put(dataKey, task.limit().excess(dataKey, value) > 0 ? valueOf(image, Map.of(), shape) : value);
    }

    private static byte[] valueOf(RowImage image, Map<String, ColumnData> cells, long shape) {
        Row row = new Row(null, Deletion.NONE, cells);
        return new StoredRow(image.clustering(), row, 0, shape, null, DueTimes.NONE, EmitState.SETTLED).toBytes();
    }
}
