package io.tailrace.verifier.trace;

import static java.util.Objects.requireNonNull;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Looks through the partition that holds a key, from its end backwards. Kafka has no index of keys, so this takes as long as the
 * row's events are old, and stops at a deadline.
 *
 * @param found the newest first
 * @param isComplete whether it found enough, or reached the oldest event
 */
record TopicSearch<T>(List<T> found, boolean isComplete) {
    private static final long FIRST_WINDOW = 2_000;
    private static final long WIDEST_WINDOW = 250_000;
    private static final Duration POLL = Duration.ofMillis(50);

    /** @param matcher gives null for a record that is not wanted */
    static <T> TopicSearch<T> run(
            PipelineSettings settings,
            String topic,
            PartitionKey key,
            int wanted,
            Duration timeout,
            Function<ConsumerRecord<byte[], byte[]>, @Nullable T> matcher) {
        try (Consumer<byte[], byte[]> consumer = KafkaClients.consumer(settings)) {
            int partitions = consumer.partitionsFor(topic).size();
            if (partitions == 0) {
                throw new SetupException("There is no topic " + topic + " yet. Run tailrace doctor to see why.");
            }
            TopicPartition where = new TopicPartition(
                    topic, ChangePartitioner.partition(key.raw().array(), partitions));
            consumer.assign(List.of(where));
            long first =
                    requireNonNull(consumer.beginningOffsets(List.of(where)).get(where));
            long end = requireNonNull(consumer.endOffsets(List.of(where)).get(where));
            Deadline deadline = Deadline.after(timeout);
            List<T> found = new ArrayList<>();
            for (long width = FIRST_WINDOW;
                    end > first && found.size() < wanted;
                    width = Math.min(WIDEST_WINDOW, 2 * width)) {
                long start = Math.max(first, end - width);
                Deque<T> window = new ArrayDeque<>();
                consumer.seek(where, start);
                while (consumer.position(where) < end) {
                    if (deadline.hasPassed()) {
                        // What the window has given so far may have been replaced in its rest.
                        return new TopicSearch<>(found, false);
                    }
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                        T match = record.offset() < end ? matcher.apply(record) : null;
                        if (match != null) {
                            window.addFirst(match);
                        }
                        if (found.size() + window.size() > wanted) {
                            window.removeLast();
                        }
                    }
                }
                found.addAll(window);
                end = start;
            }
            return new TopicSearch<>(found, true);
        } catch (KafkaException e) {
            throw KafkaView.failure("read " + topic, e);
        }
    }
}
