package io.tailrace.reconciler.resync;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.ProblemLog;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.support.errors.TailraceException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Stores what the records of a row topic say, for a {@link StateSeeder}. Whatever else is in the topic is stepped over. */
final class SeededRows {
    private final TaskState task;
    private final StoredTable table;
    private final RowReader rows;
    private final OrphanedRows strays;
    private final Predicate<PartitionKey> isOurs;
    private final ProblemLog problems;
    private final Map<TableDefinition, StoredTable> written = new HashMap<>();

    SeededRows(
            TaskState task,
            StoredTable table,
            RowReader rows,
            OrphanedRows strays,
            Predicate<PartitionKey> isOurs,
            ProblemLog problems) {
        this.task = task;
        this.table = table;
        this.rows = rows;
        this.strays = strays;
        this.isOurs = isOurs;
        this.problems = problems;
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
            dataKey = isOfTable(event)
                    ? table.rowKey(event.row().key(), event.row().clustering())
                    : null;
        } catch (RuntimeException e) {
            // The schema of someone else's record may well be denied for good.
            boolean looksForeign = record.headers().lastHeader(CqlParameters.ROW_VERSION) == null;
            if (e instanceof TailraceException && !(e instanceof RegistryDeniedException && looksForeign)) {
                throw e;
            }
            // Its message could quote the record.
            problems.report(
                    "Stepping over a record of " + record.topic() + " that is no row event of its table",
                    "offset " + record.offset() + " of partition " + record.partition() + ", "
                            + e.getClass().getSimpleName());
            return;
        }
        task.meta().stayAbove(event.rowVersion());
        if (!isOurs.test(event.row().key())) {
            return;
        }
        if (dataKey == null && !event.deleted()) {
            strays.add(record.key(), record.value());
        } else {
            strays.remove(record.key());
        }
        if (dataKey != null) {
            put(dataKey, event);
        }
    }

    private RowReader.Read read(byte[] value) {
        RowReader.Read event = rows.read(value);
        // Bytes that only happen to decode must not take the versions to the end of their range.
        if (!event.table().name().equals(table.definition().name())
                || event.rowVersion() <= 0
                || event.rowVersion() > Long.MAX_VALUE / 2) {
            throw new IllegalArgumentException();
        }
        return event;
    }

    private boolean isOfTable(RowReader.Read event) {
        return event.table().id().equals(table.definition().id())
                && event.table().hasKeyLike(table.definition());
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
