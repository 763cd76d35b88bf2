package io.tailrace.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.pipeline.topics.SinkNote;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A started task with no Kafka behind it, so that it keeps no positions, and what it has told its worker. */
public final class Sink implements AutoCloseable {
    public final List<SinkRecord> rejected = new ArrayList<>();
    public final List<String> reasons = new ArrayList<>();
    public final List<Long> pauses = new ArrayList<>();

    private final SinkTask task;
    private final Metrics metrics = new Metrics();
    private final Map<TopicPartition, OffsetAndMetadata> handedOver = new HashMap<>();
    private boolean isPutBack;

    public Sink(SinkTask task, Map<String, String> settings, boolean hasDeadLetterQueue) {
        this.task = task;
        ErrantRecordReporter reporter = (record, error) -> {
            rejected.add(record);
            reasons.add(error.getMessage());
            return CompletableFuture.completedFuture(null);
        };
        task.initialize((SinkTaskContext) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SinkTaskContext.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "errantRecordReporter" -> hasDeadLetterQueue ? reporter : null;
                    case "pluginMetrics" -> new PluginMetricsImpl(metrics, Map.of());
                    case "timeout" -> pauses.add((Long) arguments[0]);
                    case "requestCommit", "pause", "resume" -> null;
                    case "offset" -> {
                        isPutBack = true;
                        yield null;
                    }
                    default -> throw new UnsupportedOperationException(method.getName());
                }));
        Map<String, String> all = new HashMap<>(settings);
        all.put("consumer.override.isolation.level", "read_committed");
        if (hasDeadLetterQueue) {
            all.put("errors.tolerance", "all");
        }
        task.start(all);
    }

    public void put(SinkRecord... records) {
        put(List.of(records));
    }

    public void put(List<SinkRecord> records) {
        int retries = pauses.size();
        isPutBack = false;
        records.forEach(record -> handedOver.put(
                new TopicPartition(record.originalTopic(), record.originalKafkaPartition()), new OffsetAndMetadata(0)));
        task.put(records);
        // A worker polls again, and the task then waits for a large write.
        task.put(List.of());
        // After a put that succeeds, a timeout only wakes the task to commit.
        pauses.subList(retries, pauses.size()).clear();
    }

    /** Offers the records until the task takes them, as a worker does. */
    public void deliver(List<SinkRecord> records) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(90))
                .ignoreExceptionsInstanceOf(RetriableException.class)
                .untilAsserted(() -> {
                    put(records);
                    assertThat(isPutBack).as("blocked: %s", note().blocked()).isFalse();
                });
    }

    /** Of all its partitions together. */
    public SinkNote note() {
        return sum(task.preCommit(handedOver).values().stream());
    }

    static SinkNote sum(Stream<OffsetAndMetadata> offsets) {
        return offsets.map(offset -> SinkNote.parse(offset.metadata()))
                .reduce(
                        SinkNote.NONE,
                        (one, other) -> new SinkNote(
                                one.setAside() + other.setAside(),
                                one.setAsideReason().isEmpty() ? other.setAsideReason() : one.setAsideReason(),
                                one.blocked().isEmpty() ? other.blocked() : one.blocked(),
                                one.replaying().isEmpty() ? other.replaying() : one.replaying()));
    }

    public double metric(String name) {
        task.preCommit(handedOver);
        return (double) metrics.metric(metrics.metricName(name, "plugins")).metricValue();
    }

    @Override
    public void close() {
        task.stop();
    }
}
