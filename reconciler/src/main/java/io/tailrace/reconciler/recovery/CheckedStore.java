package io.tailrace.reconciler.recovery;

import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.process.Folders;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * One task's RocksDB, which stays a true copy of its changelog whatever Streams asks of it.
 *
 * <ul>
 *   <li><b>Committed:</b> it keeps only writes whose transaction Kafka has committed. Streams also commits a store after some
 *       failed commits, as at a stop or a rebalance.
 *   <li><b>Whole:</b> its offset is never beyond the records that it has been given. Streams can hand a wiped store the offset
 *       of its former life.
 *   <li><b>Recent:</b> it does not catch up from so far back that Kafka may have dropped deletes on the way.
 * </ul>
 *
 * A refusal has Streams drop its tasks, and open them again from what they last stored.
 */
public final class CheckedStore extends RocksDBStore {
    /** How long the changelog keeps a delete. */
    public static final Duration DELETE_RETENTION = Duration.ofDays(1);

    public static final String METRICS_SCOPE = "rocksdb";

    /** Stored as an offset, and so with the rows. No topic can have this name. */
    private static final TopicPartition CURRENT_AT = new TopicPartition("current at", 0);

    private static final long NO_OFFSET = -1;

    private final String changelog;
    private final Repairs repairs;
    private final InstantSource clock;
    private final BooleanSupplier isCommitted;

    private final Interval flushes = new Interval(WriteBufferFlush.INTERVAL);
    private int partition;
    private long heldUpTo;
    private long currentAt;
    private boolean isRebuilt;
    private long restoredAt;
    private boolean hasStagedWrites;

    /** @param isCommitted whether Kafka has committed all that the calling thread has sent */
    public CheckedStore(
            String name, String changelog, Repairs repairs, InstantSource clock, BooleanSupplier isCommitted) {
        super(name, METRICS_SCOPE);
        this.changelog = changelog;
        this.repairs = repairs;
        this.clock = clock;
        this.isCommitted = isCommitted;
    }

    /** Finds it under the layers that Streams puts around a store. */
    public static CheckedStore within(StateStore store) {
        return store instanceof WrappedStateStore<?, ?, ?> wrapper ? within(wrapper.wrapped()) : (CheckedStore) store;
    }

    @Override
    public synchronized void init(StateStoreContext context, StateStore root) {
        partition = context.taskId().partition();
        try {
            open(context, root);
        } catch (ProcessorStateException e) {
            var unused = repairs.distrustCopy(partition, Repairs.corruptionIn(e).orElseThrow(() -> e));
            open(context, root);
        }
        Long offset = committedOffset(new TopicPartition(changelog, partition));
        heldUpTo = offset == null ? NO_OFFSET : Math.max(offset, NO_OFFSET);
        isRebuilt = heldUpTo == NO_OFFSET;
        currentAt =
                isRebuilt ? clock.millis() : Objects.requireNonNullElse(committedOffset(CURRENT_AT), clock.millis());
        restoredAt = 0;
        hasStagedWrites = false;
    }

    private void open(StateStoreContext context, StateStore root) {
        if (repairs.takeDistrusted(partition)) {
            Path folder = context.stateDir().toPath().resolve("rocksdb").resolve(name());
            try {
                Folders.delete(folder);
            } catch (IOException e) {
                throw new SetupException(
                        "Cannot delete " + folder + " (" + e + "). Check its disk and permissions.", e);
            }
        }
        super.init(followingRestoration(context), root);
        // Each write uses it.
        this.context = context;
    }

    /** The store shows its restore callback to nobody but the context. */
    private StateStoreContext followingRestoration(StateStoreContext context) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("register")) {
                var own = (RecordBatchingStateRestoreCallback) arguments[1];
                arguments[1] = (RecordBatchingStateRestoreCallback) records -> restore(records, own);
            }
            try {
                return method.invoke(context, arguments);
            } catch (InvocationTargetException e) {
                throw Objects.requireNonNull(e.getCause());
            }
        };
        Class<?>[] types = {StateStoreContext.class};
        return (StateStoreContext) Proxy.newProxyInstance(getClass().getClassLoader(), types, handler);
    }

    private synchronized void restore(
            Collection<ConsumerRecord<byte[], byte[]>> records, RecordBatchingStateRestoreCallback own) {
        // A long restoration is one reading of the changelog, but a standby that was cut off begins another.
        if (clock.millis() - Math.max(currentAt, restoredAt) > DELETE_RETENTION.toMillis()) {
            throw repairs.distrustCopy(partition, "it is further behind than Kafka keeps deletes");
        }
        restoredAt = clock.millis();
        own.restoreBatch(records);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            heldUpTo = record.offset();
            currentAt = Math.max(currentAt, Math.min(record.timestamp(), clock.millis()));
        }
        // A standby is seldom committed.
        maybeFlush();
    }

    private void maybeFlush() {
        if (flushes.tick(clock.millis())) {
            WriteBufferFlush.start(this);
        }
    }

    @Override
    public synchronized void commit(Map<TopicPartition, Long> offsets) {
        long offset = offsets.getOrDefault(new TopicPartition(changelog, partition), NO_OFFSET);
        if (hasStagedWrites) {
            if (!isCommitted.getAsBoolean()) {
                throw new TaskMigratedException("Kafka has not committed the last writes of task " + partition);
            }
            heldUpTo = offset;
            currentAt = clock.millis();
        } else if (offset > heldUpTo) {
            throw new TaskMigratedException("Task " + partition + " has not read its changelog up to " + offset);
        }
        Map<TopicPartition, Long> stored = new HashMap<>(offsets);
        // Streams commits no offset in order to erase them all.
        if (!offsets.isEmpty()) {
            stored.put(CURRENT_AT, currentAt);
        }
        super.commit(stored);
        hasStagedWrites = false;
        maybeFlush();
    }

    /** Whether it was empty when it was opened, so that all it holds has come from the changelog or has gone there since. */
    public synchronized boolean isRebuilt() {
        return isRebuilt;
    }

    public synchronized boolean hasStagedWrites() {
        return hasStagedWrites;
    }

    @Override
    public synchronized void put(Bytes key, byte @Nullable [] value) {
        hasStagedWrites = true;
        super.put(key, value);
    }

    @Override
    public synchronized void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        hasStagedWrites = true;
        super.putAll(entries);
    }

    @Override
    public synchronized byte[] delete(Bytes key) {
        hasStagedWrites = true;
        return super.delete(key);
    }
}
