package io.tailrace.reconciler.resync;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.reconciler.merge.Refusal;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.support.clocks.Interval;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a generation whose state was lost with what its row topic says, in resumable steps. Without that, a row that
 * the source no longer has would stay in the sinks for ever. The table emits nothing meanwhile, so the topic stands still.
 */
final class StateSeeder implements AutoCloseable {
    private final Environment environment;
    private final TaskState task;
    private final TableName name;
    private final Map<Integer, Long> cursor;
    private final SeededRows rows;
    private final Interval retries = new Interval(Duration.ofSeconds(5));
    private @Nullable TopicLogReader reader;
    private boolean isRead;
    private boolean isDone;

    StateSeeder(Environment environment, TaskState task, StoredTable table) {
        this.environment = environment;
        this.task = task;
        this.name = table.name();
        int count = environment
                .topics()
                .offsets()
                .ends(environment.names().rows(name))
                .size();
        int partition = task.partition();
        cursor = start(environment, count, partition);
        ByteBuffer stored = task.store().get(StoreKeys.about(StoreKeys.SEEDINGS, name));
        while (stored != null && stored.hasRemaining()) {
            cursor.put(stored.getInt(), stored.getLong());
        }
        int tasks = environment.partitions();
        rows = new SeededRows(
                environment,
                task,
                table,
                key -> count == tasks || ChangePartitioner.partition(key.raw().array(), tasks) == partition);
    }

    /** Whether sinks have been told of any row that this task answers for. */
    static boolean hasEvents(Environment environment, int partition, TableName table) {
        String topic = environment.names().rows(table);
        List<Long> ends = environment.topics().offsets().ends(topic);
        Map<Integer, Long> from = start(environment, ends.size(), partition);
        if (from.keySet().stream().allMatch(number -> ends.get(number) == 0)) {
            return false;
        }
        // All that is there may have been aborted.
        AtomicBoolean found = new AtomicBoolean();
        try (TopicLogReader reader = environment.readers().apply(topic, from)) {
            boolean more = true;
            while (more && !found.get()) {
                more = reader.readOn(record -> found.set(true));
            }
        }
        return found.get();
    }

    /** A row topic from under another partition count has this task's keys in any partition. */
    private static Map<Integer, Long> start(Environment environment, int count, int partition) {
        IntStream numbers = count == environment.partitions() ? IntStream.of(partition) : IntStream.range(0, count);
        return new HashMap<>(numbers.boxed().collect(Collectors.toMap(number -> number, number -> 0L)));
    }

    /** Reads one batch, or deletes some orphaned rows, and returns whether more can be done at once. */
    boolean step() {
        if (isDone || !retries.isDue(task.clock().millis())) {
            return false;
        }
        try {
            if (isRead) {
                isDone = !rows.deleteSomeOrphans();
            } else {
                readOn();
            }
            return !isDone;
        } catch (RegistryDeniedException | Refusal e) {
            environment.monitor().warn("Holding back the recovery of " + name, e.getMessage());
            retries.restart(task.clock().millis());
            // The rest of its batch is lost, so another reader goes on from the cursor.
            close();
            return false;
        }
    }

    private void readOn() {
        if (reader == null) {
            reader = environment.readers().apply(environment.names().rows(name), cursor);
        }
        isRead = !reader.readOn(record -> {
            rows.take(record);
            cursor.put(record.partition(), record.offset() + 1);
        });
        ByteSink out = new ByteSink();
        cursor.forEach((number, offset) -> out.putFixed(number, Integer.BYTES).putFixed(offset, Long.BYTES));
        task.store().put(StoreKeys.about(StoreKeys.SEEDINGS, name), out.toArray());
        if (isRead) {
            close();
        }
    }

    boolean isDone() {
        return isDone;
    }

    /** Deletes what a seeder of the table has stored beside its rows. */
    static void forget(Store store, TableName name) {
        store.delete(StoreKeys.about(StoreKeys.SEEDINGS, name));
        SeededRows.forgetOrphans(store, name);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
