package io.tailrace.reconciler.resync;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.RowReader;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.reconciler.merge.Refusal;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.process.ProblemLog;
import io.tailrace.reconciler.state.TaskClock;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.registry.RegistryDeniedException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fills a generation whose state was lost with what its row topic says, in resumable steps. Without that, a row that
 * the source no longer has would stay in the sinks for ever. The table emits nothing meanwhile, so the topic stands still.
 */
final class StateSeeder implements AutoCloseable {
    private static final long RETRY_MILLIS = 5_000;

    private final Environment environment;
    private final Store store;
    private final StoredTable table;
    private final ByteString cursorKey;
    private final Map<Integer, Long> cursor = new HashMap<>();
    private final SeededRows rows;
    private final TaskClock clocks;
    private final OrphanedRows strays;
    private final ProblemLog problems;
    private TopicLogReader reader;
    private BooleanSupplier mayRead = () -> true;
    private boolean isRead;
    private boolean done;

    StateSeeder(Environment environment, TaskState task, int partition, StoredTable table) {
        this.environment = environment;
        this.store = task.store();
        this.problems = new ProblemLog(environment.clock());
        this.clocks = task.clocks();
        this.table = table;
        this.cursorKey = StoreKeys.about(StoreKeys.SEEDINGS, table.definition().name());
        String topic = topic(environment, table.definition());
        int count = environment.topics().offsets().ends(topic).size();
        boolean isShared = count != environment.partitions();
        cursor.putAll(start(environment, count, partition));
        for (ByteBuffer in = store.get(cursorKey); in != null && in.hasRemaining(); ) {
            cursor.put(in.getInt(), in.getLong());
        }
        RowReader events = new RowReader(environment.registry());
        Predicate<PartitionKey> isOurs = key ->
                !isShared || ChangePartitioner.partition(key.raw().array(), environment.partitions()) == partition;
        strays = new OrphanedRows(task, table.definition().name(), events);
        rows = new SeededRows(task, table, events, strays, isOurs, problems);
        reader = new TopicLogReader(environment.settings(), topic, cursor);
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
        try (TopicLogReader reader = new TopicLogReader(environment.settings(), topic, from)) {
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
                rows.take(record);
                cursor.put(record.partition(), record.offset() + 1);
            });
        } catch (RegistryDeniedException e) {
            problems.report(
                    "Holding back the recovery of " + table.definition().name(), String.valueOf(e.getMessage()));
            mayRead = clocks.after(RETRY_MILLIS);
            reader.close();
            reader = new TopicLogReader(environment.settings(), topic(environment, table.definition()), cursor);
            return true;
        }
    }

    boolean isDone() {
        return done;
    }

    void finish() {
        store.delete(cursorKey);
    }

    /** Deletes what a seeding of the table has stored beside its rows. */
    static void forget(Store store, TableName name) {
        store.delete(StoreKeys.about(StoreKeys.SEEDINGS, name));
        OrphanedRows.forget(store, name);
    }

    @Override
    public void close() {
        reader.close();
    }
}
