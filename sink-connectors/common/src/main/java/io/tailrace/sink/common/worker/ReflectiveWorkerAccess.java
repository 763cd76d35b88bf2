package io.tailrace.sink.common.worker;

import io.tailrace.pipeline.watermarks.WatermarkLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the task's own consumer, and clients of its own with that consumer's address and login. */
public final class ReflectiveWorkerAccess implements WorkerAccess {
    private static final Logger LOG = LoggerFactory.getLogger(ReflectiveWorkerAccess.class);
    private static final String OVERRIDE = "consumer.override.";
    private static final Duration POSITION_WAIT = Duration.ofMillis(50);
    private static final Duration COMMITTED_WAIT = Duration.ofSeconds(5);

    private final Consumer<?, ?> consumer;
    private final Map<String, Object> client;
    private final Map<String, WatermarkFeed> feeds = new HashMap<>();
    private @Nullable TopicLookup topics;

    private ReflectiveWorkerAccess(Consumer<?, ?> consumer, Map<String, Object> client) {
        this.consumer = consumer;
        this.client = client;
    }

    /** Null in a runtime that is not built like Apache Kafka's. Such a one may have its context be the worker. */
    public static @Nullable WorkerAccess of(SinkTaskContext context, Map<String, String> settings) {
        if (context instanceof WorkerAccess worker) {
            return worker;
        }
        try {
            AbstractConfig worker = (AbstractConfig) PrivateFields.get(context, "sinkTask", "workerConfig");
            Map<String, Object> client = new HashMap<>();
            client.put("bootstrap.servers", worker.getList("bootstrap.servers"));
            client.putAll(worker.originalsWithPrefix("consumer."));
            settings.forEach((name, value) -> {
                if (name.startsWith(OVERRIDE)) {
                    client.put(name.substring(OVERRIDE.length()), value);
                }
            });
            client.remove("client.id");
            return new ReflectiveWorkerAccess((Consumer<?, ?>) PrivateFields.get(context, "consumer"), client);
        } catch (ReflectiveOperationException | ClassCastException e) {
            LOG.error(
                    "This Connect runtime hides its consumer ({}), so the sink cannot heal its target.",
                    e.getMessage());
            return null;
        }
    }

    /** Left alone, Connect fails the task, or rejects good records, while the schema registry is down. */
    public static void retryConversionsForever(SinkTaskContext context) {
        try {
            Object retries = PrivateFields.get(context, "sinkTask", "retryWithToleranceOperator");
            PrivateFields.field(retries, "errorRetryTimeout").setLong(retries, -1);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            LOG.warn("Set errors.retry.timeout to -1: this Connect runtime hides its default ({}).", e.getMessage());
        }
    }

    @Override
    public Map<String, TopicFacts> look(Set<TopicPartition> partitions) {
        topics = topics != null ? topics : new TopicLookup(client);
        return topics.look(partitions);
    }

    @Override
    public OptionalLong position(TopicPartition partition) {
        return ask(() -> OptionalLong.of(consumer.position(partition, POSITION_WAIT)), OptionalLong.empty());
    }

    @Override
    public Optional<Map<TopicPartition, String>> committedNotes(Set<TopicPartition> partitions) {
        return ask(
                () -> Optional.of(consumer.committed(partitions, COMMITTED_WAIT).entrySet().stream()
                        .filter(each -> each.getValue() != null)
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, each -> each.getValue().metadata()))),
                Optional.empty());
    }

    @Override
    public Set<TopicPartition> paused() {
        return consumer.paused();
    }

    @Override
    public Optional<WatermarkLog> watermarks(String topic, Set<Integer> partitions) {
        return feeds.computeIfAbsent(topic, unused -> new WatermarkFeed(client, topic))
                .readOn(partitions, millis());
    }

    private <T> T ask(Supplier<T> question, T unknown) {
        try {
            return question.get();
        } catch (WakeupException e) {
            consumer.wakeup(); // It was meant for Connect's next poll.
            return unknown;
        } catch (TimeoutException e) {
            return unknown;
        }
    }

    @Override
    public long millis() {
        return System.currentTimeMillis();
    }

    @Override
    public void close() {
        feeds.values().forEach(WatermarkFeed::close);
        if (topics != null) {
            topics.close();
        }
    }
}
