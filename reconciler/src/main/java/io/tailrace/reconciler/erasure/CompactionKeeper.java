package io.tailrace.reconciler.erasure;

import static java.util.stream.Collectors.toMap;

import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.ErasureDeadline;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the compacted topics their deadline, and keeps a quiet one to it. Kafka compacts only closed segments, and closes a segment
 * only when something is appended. So a quiet partition gets a tombstone for no row, in a transaction that is aborted: readers of
 * committed records never see it, and compaction takes no notice of its key.
 */
public final class CompactionKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CompactionKeeper.class);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
    private static final Duration TICK = Duration.ofSeconds(2);
    private static final Duration AFTER_A_FAILURE = Duration.ofMinutes(10);

    /** A partition is quiet after one part in this many of its deadline. */
    private static final int PARTS = 7;

    private final TopicAdmin admin;
    private final TopicNames names;
    private final SchemaRegistry registry;
    private final Thread thread = new Thread(this::run, "compaction-keeper");

    private CompactionKeeper(Topics topics, SchemaRegistry registry) {
        this.admin = topics.admin();
        this.names = topics.names();
        this.registry = registry;
    }

    public static CompactionKeeper start(Topics topics, SchemaRegistry registry) {
        CompactionKeeper keeper = new CompactionKeeper(topics, registry);
        keeper.thread.setDaemon(true);
        keeper.thread.start();
        return keeper;
    }

    /** The deadlines go by the wall clock, which also counts the time that a machine was suspended. */
    private void run() {
        Duration pause = Duration.ZERO;
        long passedAt = 0;
        while (!Thread.currentThread().isInterrupted()) {
            if (Interval.hasElapsed(pause, passedAt, System.currentTimeMillis())) {
                passedAt = System.currentTimeMillis();
                try {
                    pause = pass();
                } catch (TailraceException | KafkaException e) {
                    LOG.debug("Cannot look at the compacted topics now", e);
                    pause = AFTER_A_FAILURE;
                }
            }
            LockSupport.parkNanos(TICK.toNanos());
        }
    }

    /** Returns how long to pause. */
    private Duration pass() {
        Duration pause = LONGEST_PAUSE;
        List<String> topics = admin.list().stream()
                .filter(topic -> names.isRows(topic) || topic.equals(names.parked()) || topic.equals(names.changelog()))
                .toList();
        for (Map.Entry<String, TopicState> each : admin.describe(topics).entrySet()) {
            pause = Collections.min(List.of(pause, keep(each.getKey(), each.getValue())));
        }
        return pause;
    }

    /** Returns when to look at the topic again. It can fail when another reconciler is at the same work. */
    private Duration keep(String topic, TopicState state) {
        try {
            Optional<byte[]> key = keyOfNoRow(topic);
            Duration quiet = key.flatMap(ours -> ErasureDeadline.limit(admin, topic))
                    .map(deadline -> deadline.dividedBy(PARTS))
                    .orElse(null);
            // Each task writes its progress to the changelog all the time.
            if (quiet == null || !state.mayWrite() || topic.equals(names.changelog())) {
                return LONGEST_PAUSE;
            }
            List<TopicPartition> due = quietPartitions(topic, state.partitions(), quiet);
            if (!due.isEmpty()) {
                appendTo(due, key.orElseThrow());
            }
            return quiet;
        } catch (RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.info("Kafka may put off compacting {} until the next try. {}", topic, e.getMessage());
            }
            return AFTER_A_FAILURE;
        }
    }

    private List<TopicPartition> quietPartitions(String topic, int partitions, Duration quiet) {
        Map<TopicPartition, OffsetSpec> newest = IntStream.range(0, partitions)
                .boxed()
                .collect(toMap(number -> new TopicPartition(topic, number), number -> OffsetSpec.maxTimestamp()));
        long before = System.currentTimeMillis() - quiet.toMillis();
        return admin.await("list offsets", admin.client().listOffsets(newest).all()).entrySet().stream()
                .filter(found ->
                        found.getValue().timestamp() >= 0 && found.getValue().timestamp() < before)
                .map(Map.Entry::getKey)
                .toList();
    }

    /**
     * A row topic's has null for each column, so that even a reader of aborted records can decode it. Empty for a topic that has had
     * no row event, which may be another program's.
     */
    private Optional<byte[]> keyOfNoRow(String topic) {
        if (!names.isRows(topic)) {
            return Optional.of(new byte[1]);
        }
        return registry.versions(topic + "-key").stream()
                .filter(id -> EventSchemas.isOurs(registry.schema(id)))
                .findFirst()
                .map(id -> Arrays.copyOf(
                        WireFormat.prefix(id),
                        WireFormat.PREFIX_BYTES
                                + registry.schema(id).getFields().size()));
    }

    private void appendTo(List<TopicPartition> partitions, byte[] key) {
        Map<String, Object> properties = KafkaClients.producerProperties(admin.settings());
        properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, names.reconciler() + "-compaction");
        // An open transaction holds the topic's readers back.
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 5_000);
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000);
        Producer<byte[], byte[]> producer =
                new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        try {
            producer.initTransactions();
            producer.beginTransaction();
            for (TopicPartition where : partitions) {
                var unused = producer.send(new ProducerRecord<>(where.topic(), where.partition(), key, null));
            }
            producer.flush();
            producer.abortTransaction();
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
