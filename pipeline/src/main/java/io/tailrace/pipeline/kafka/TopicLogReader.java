package io.tailrace.pipeline.kafka;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.config.PipelineSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads the committed records of some partitions of a topic, outside any group. */
public final class TopicLogReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Half a minute's worth. */
    private static final int MAX_FRUITLESS_POLLS = 1_500;

    private final PipelineSettings settings;
    private final org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions;
    private @Nullable Map<TopicPartition, Long> ends;
    private long position;
    private int fruitless;

    /** @param from the first offset, by partition. One that has expired stands for the earliest. */
    public TopicLogReader(PipelineSettings settings, String topic, Map<Integer, Long> from) {
        this(settings, KafkaClients.consumer(settings), topic, from);
    }

    /** The same through a given consumer, which it closes in the end. */
    public TopicLogReader(
            PipelineSettings settings,
            org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer,
            String topic,
            Map<Integer, Long> from) {
        this.settings = settings;
        this.partitions = from.keySet().stream()
                .map(number -> new TopicPartition(topic, number))
                .toList();
        this.consumer = consumer;
        consumer.assign(partitions);
        partitions.forEach(partition -> consumer.seek(partition, requireNonNull(from.get(partition.partition()))));
    }

    public void poll(Duration wait, Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        consumer.poll(wait).forEach(handler);
    }

    /**
     * Reads one batch, and returns whether more is left of what the topic held at the first call.
     *
     * @throws KafkaUnavailableException if Kafka has stopped answering
     */
    public boolean readOn(Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        try {
            if (ends == null) {
                ends = consumer.endOffsets(partitions);
            }
            var records = consumer.poll(POLL);
            records.forEach(handler);
            long reached = partitions.stream().mapToLong(consumer::position).sum();
            fruitless = reached == position ? fruitless + 1 : 0;
            position = reached;
            if (fruitless > MAX_FRUITLESS_POLLS) {
                fruitless = 0;
                throw new KafkaUnavailableException("Kafka gives no records of " + partitions + ", which has more.");
            }
            if (records.isEmpty()) {
                // Polling alone would wait in silence for a broker that has gone.
                consumer.beginningOffsets(partitions);
            }
            return ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue());
        } catch (TimeoutException e) {
            throw KafkaClients.unavailable(settings, e);
        }
    }

    public void readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        ends = null;
        fruitless = 0;
        boolean more;
        do {
            more = readOn(handler);
        } while (more);
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is missing from Connect workers before 4.1.
    public void close() {
        consumer.close(Duration.ZERO);
    }
}
