package io.tailrace.sink.common.worker;

import java.lang.reflect.Field;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds a poll by its bytes after decompression. Kafka bounds it only by a count, and Connect decodes all of it before the
 * task sees any, so this sits inside the consumer. It lowers the count to what recent records allow. When records grow in
 * the middle of a poll, it refuses to take the next one: the consumer then returns what it has, and keeps that for later.
 */
public final class PollBudget {
    /** A poll may exceed it by one record. */
    static final int BYTES = 4 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(PollBudget.class);

    private final Object fetchConfig;
    private final Field maxPollRecords;
    private final int mostRecords;
    private long bytes;
    private long records;

    private PollBudget(Object consumer) throws ReflectiveOperationException {
        Object delegate = PrivateFields.get(consumer, "delegate");
        boolean isClassic = delegate.getClass().getSimpleName().startsWith("Classic");
        Object collector =
                PrivateFields.get(isClassic ? PrivateFields.get(delegate, "fetcher") : delegate, "fetchCollector");
        fetchConfig = PrivateFields.get(collector, "fetchConfig");
        maxPollRecords = PrivateFields.field(fetchConfig, "maxPollRecords");
        mostRecords = maxPollRecords.getInt(fetchConfig);
        Object deserializers = PrivateFields.get(collector, "deserializers");
        install(deserializers, "keyDeserializer", new Meter(true));
        install(deserializers, "valueDeserializer", new Meter(false));
    }

    /** Null in a runtime that is not built like Apache Kafka's. */
    public static @Nullable PollBudget of(SinkTaskContext context) {
        try {
            return new PollBudget(PrivateFields.get(context, "consumer"));
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            LOG.warn(
                    "This Connect runtime hides its consumer ({}), so only max.poll.records bounds a poll.",
                    e.getMessage());
            return null;
        }
    }

    private static void install(Object deserializers, String name, Deserializer<byte[]> own)
            throws ReflectiveOperationException {
        try {
            PrivateFields.field(deserializers, name).set(deserializers, own);
        } catch (NoSuchFieldException since41) {
            Object plugin = PrivateFields.get(deserializers, name + "Plugin");
            PrivateFields.field(plugin, "instance").set(plugin, own);
        }
    }

    /** Must be called after each poll that brought anything, as {@code put} is. */
    public void renew() {
        if (bytes == 0) {
            return;
        }
        try {
            // With room to spare, since the consumer logs each refusal as an error.
            long fitting = records * (BYTES / 2) / bytes;
            maxPollRecords.setInt(fetchConfig, (int) Math.max(1, Math.min(mostRecords, fitting)));
        } catch (IllegalAccessException e) {
            throw new ConnectException(e);
        }
        bytes = 0;
        records = 0;
    }

    /**
     * Takes the place of Connect's deserializers, which only copy. A refusal that finds the poll empty would fail the task,
     * and the consumer reads a key before its value. So only a key is refused, after an earlier record has used up the bytes.
     */
    private final class Meter implements Deserializer<byte[]> {
        private final boolean isForKeys;

        Meter(boolean isForKeys) {
            this.isForKeys = isForKeys;
        }

        @Override
        public byte[] deserialize(String topic, byte[] data) {
            if (isForKeys && bytes >= BYTES) {
                throw new SerializationException("The poll is full. The next one begins with this record.");
            }
            records += isForKeys ? 1 : 0;
            bytes += data.length;
            return data;
        }

        @Override
        public String toString() {
            return "Tailrace's bound on the bytes of a poll, which is no fault";
        }
    }
}
