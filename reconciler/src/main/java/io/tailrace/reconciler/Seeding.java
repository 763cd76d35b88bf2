package io.tailrace.reconciler;

import io.tailrace.avro.CqlParameters;
import io.tailrace.core.ByteSink;
import io.tailrace.core.ByteString;
import io.tailrace.core.Cell;
import io.tailrace.core.ColumnData;
import io.tailrace.core.Deletion;
import io.tailrace.core.Row;
import io.tailrace.core.SetupException;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.TableName;
import io.tailrace.event.RowImage;
import io.tailrace.event.RowReader;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.topic.LogReader;
import io.tailrace.topic.Partitioner;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Fills a generation whose state was lost with what its row topic says, in resumable steps. Without that, a row that
 * the source no longer has would stay in the sinks for ever. The table emits nothing meanwhile, so the topic stands still.
 */
final class Seeding implements AutoCloseable {
    private static final long RETRY_MILLIS = 5_000;

    private final Environment environment;
    private final Store store;
    private final Meta meta;
    private final int partition;
    private final Table table;
    private final ByteString cursorKey;
    private final Map<Integer, Long> cursor = new HashMap<>();
    private final boolean isShared;
    private final RowReader rows;
    private LogReader reader;
    private BooleanSupplier mayRead = () -> true;
    private final Clocks clocks;
    private final Map<TableDefinition, Table> written = new HashMap<>();
    private final Strays strays;
    private final ProblemLog problems;
    private boolean isRead;
    private boolean done;

    Seeding(Environment environment, TaskState task, Meta meta, int partition, Table table) {
        this.environment = environment;
        this.store = task.store();
        this.problems = new ProblemLog(environment.clock());
        this.clocks = task.clocks();
        this.meta = meta;
        this.partition = partition;
        this.table = table;
        this.cursorKey = Keys.about(Keys.SEEDINGS, table.definition().name());
        String topic = topic(environment, table.definition());
        int count = environment.topics().offsets().ends(topic).size();
        isShared = count != environment.partitions();
        cursor.putAll(start(environment, count, partition));
        for (ByteBuffer in = store.get(cursorKey); in != null && in.hasRemaining(); ) {
            cursor.put(in.getInt(), in.getLong());
        }
        rows = new RowReader(environment.registry());
        strays = new Strays(task, table.definition().name(), rows);
        reader = new LogReader(environment.settings(), topic, cursor);
    }

    /** Whether sinks have been told of any row that this task answers for. */
    static boolean hasEvents(Environment environment, int partition, TableDefinition table) {
        String topic = topic(environment, table);
        List<Long> ends = environment.topics().offsets().ends(topic);
        Map<Integer, Long> from = start(environment, ends.size(), partition);
        if (from.keySet().stream().allMatch(number -> ends.get(number) == 0)) {
            return false;
        }
        // All that is there may have been aborted.
        AtomicBoolean found = new AtomicBoolean();
        try (LogReader reader = new LogReader(environment.settings(), topic, from)) {
            boolean more = true;
            while (more && !found.get()) {
                more = reader.readOn(record -> found.set(true));
            }
        }
        return found.get();
    }

    private static String topic(Environment environment, TableDefinition table) {
        return environment.names().rows(table.name().keyspace(), table.name().table());
    }

    /** A row topic from under another partition count has this task's keys in any partition. */
    private static Map<Integer, Long> start(Environment environment, int count, int partition) {
        IntStream numbers = count == environment.partitions() ? IntStream.of(partition) : IntStream.range(0, count);
        return numbers.boxed().collect(Collectors.toMap(number -> number, number -> 0L));
    }

    /** Reads one batch, or deletes some strays, and returns whether more can be done now. */
    boolean step() {
        if (!isRead) {
            if (!mayRead.getAsBoolean()) {
                return false;
            }
            isRead = !readOn();
            ByteSink out = new ByteSink();
            cursor.forEach(
                    (number, offset) -> out.putFixed(number, Integer.BYTES).putFixed(offset, Long.BYTES));
            store.put(cursorKey, out.toArray());
            if (isRead) {
                close();
            }
            return true;
        }
        try {
            done = done || !strays.deleteSome();
            return !done;
        } catch (Refusal refusal) {
            problems.report(
                    "Holding back the recovery of " + table.definition().name(), String.valueOf(refusal.getMessage()));
            return false;
        }
    }

    private boolean readOn() {
        try {
            return reader.readOn(record -> {
                take(record);
                cursor.put(record.partition(), record.offset() + 1);
            });
        } catch (RegistryDeniedException e) {
            problems.report(
                    "Holding back the recovery of " + table.definition().name(), String.valueOf(e.getMessage()));
            mayRead = clocks.after(RETRY_MILLIS);
            reader.close();
            reader = new LogReader(environment.settings(), topic(environment, table.definition()), cursor);
            return true;
        }
    }

    boolean isDone() {
        return done;
    }

    /** A delete's own event comes before its tombstone, and compaction takes it only with all before it. */
    private void take(ConsumerRecord<byte[], byte[]> record) {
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
            if (e instanceof SetupException && !(e instanceof RegistryDeniedException && looksForeign)) {
                throw e;
            }
            // Its message could quote the record.
            problems.report(
                    "Stepping over a record of " + record.topic() + " that is no row event of its table",
                    "offset " + record.offset() + " of partition " + record.partition() + ", "
                            + e.getClass().getSimpleName());
            return;
        }
        meta.stayAbove(event.rowVersion());
        if (isShared && Partitioner.partition(event.row().key().raw().array(), environment.partitions()) != partition) {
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
            store.delete(dataKey);
            return;
        }
        Table then =
                written.computeIfAbsent(event.table(), definition -> new Table(0, Table.Role.RETIRED, 0, definition));
        Map<String, ColumnData> cells = new HashMap<>();
        image.values().forEach((column, value) -> {
            if (table.showsLike(then, column)) {
                cells.put(column, Cell.live(0, value));
            }
        });
        Row row = new Row(null, Deletion.NONE, cells);
        store.put(
                dataKey,
                new StoredRow(
                                image.clustering(),
                                row,
                                0,
                                then.shape(image.values().keySet()),
                                null,
                                Upkeep.NONE,
                                Delivery.SETTLED)
                        .toBytes());
    }

    void finish() {
        store.delete(cursorKey);
    }

    /** Deletes what a seeding of the table has stored beside its rows. */
    static void forget(Store store, TableName name) {
        store.delete(Keys.about(Keys.SEEDINGS, name));
        Strays.forget(store, name);
    }

    @Override
    public void close() {
        reader.close();
    }
}
