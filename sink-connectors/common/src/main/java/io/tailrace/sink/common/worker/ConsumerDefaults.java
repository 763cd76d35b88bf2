package io.tailrace.sink.common.worker;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a task's consumer the settings that have one right value, for which Connect's API has no way. It must not have polled yet. */
public final class ConsumerDefaults {
    public static final String ISOLATION = "consumer.override.isolation.level";

    private static final Logger LOG = LoggerFactory.getLogger(ConsumerDefaults.class);
    private static final long METADATA_AGE_MILLIS = 5000;
    private static final int POLL_RECORDS = 2000;

    private ConsumerDefaults() {}

    /** @throws ConnectException if the consumer may read aborted transactions, and that cannot be changed */
    public static void apply(SinkTaskContext context, Map<String, String> settings) {
        try {
            AbstractConfig worker = (AbstractConfig) PrivateFields.get(context, "sinkTask", "workerConfig");
            Predicate<String> isUnset = name -> !settings.containsKey("consumer.override." + name)
                    && !worker.originals().containsKey("consumer." + name);
            Object consumer = PrivateFields.get(context, "consumer", "delegate");
            Object fetching = PrivateFields.get(consumer, "fetcher", "fetchConfig");
            for (Object owner : List.of(fetching, consumer, PrivateFields.get(consumer, "offsetFetcher"))) {
                PrivateFields.field(owner, "isolationLevel").set(owner, IsolationLevel.READ_COMMITTED);
            }
            if (isUnset.test("max.poll.records")) {
                PrivateFields.field(fetching, "maxPollRecords").setInt(fetching, POLL_RECORDS);
            }
            if (isUnset.test("metadata.max.age.ms")) {
                Object metadata = PrivateFields.get(consumer, "metadata");
                PrivateFields.field(metadata, "metadataExpireMs").setLong(metadata, METADATA_AGE_MILLIS);
            }
        } catch (ReflectiveOperationException | ClassCastException | IllegalArgumentException e) {
            if (!"read_committed".equals(settings.get(ISOLATION))) {
                throw new ConnectException(
                        "Set " + ISOLATION + " to read_committed: this Connect runtime hides its consumer.", e);
            }
            LOG.debug("The consumer keeps the worker's settings", e);
        }
    }
}
