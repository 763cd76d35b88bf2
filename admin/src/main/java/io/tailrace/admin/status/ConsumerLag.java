package io.tailrace.admin.status;

import static java.util.Objects.requireNonNull;

import io.tailrace.admin.status.Status.Backlog;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What a consumer group has yet to read. It looks at the first unread record of each partition, both for its age and
 * because offsets alone mislead: behind a transaction's last record lies a marker that nobody reads.
 */
final class ConsumerLag implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final long PATIENCE_MILLIS = 20_000;

    private final KafkaView kafka;
    private final InstantSource clock;
    private final Consumer<byte[], byte[]> consumer;

    ConsumerLag(PipelineSettings settings, KafkaView kafka, InstantSource clock) {
        this.kafka = kafka;
        this.clock = clock;
        this.consumer = KafkaClients.consumer(settings);
    }

    /** For each of the topics that exists. */
    Map<String, Backlog> of(String group, Collection<String> topics) {
        return upTo(group, kafka.ends(topics));
    }

    /** By topic, what lies before these offsets. */
    Map<String, Backlog> upTo(String group, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> committed = kafka.committed(group);
        long askedAt = clock.millis();
        Map<String, Backlog> backlogs = new HashMap<>();
        Set<TopicPartition> open = new HashSet<>();
        ends.forEach((partition, end) -> {
            backlogs.put(partition.topic(), Backlog.NONE);
            if (committed.getOrDefault(partition, 0L) < end) {
                open.add(partition);
            }
        });
        consumer.assign(open);
        open.forEach(partition -> consumer.seek(partition, committed.getOrDefault(partition, 0L)));
        long progressAt = askedAt;
        while (!open.isEmpty()) {
            int before = open.size();
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                long unread = requireNonNull(ends.get(partition)) - record.offset();
                if (open.remove(partition) && unread > 0) {
                    backlogs.merge(
                            record.topic(),
                            new Backlog(unread, Math.max(0, askedAt - record.timestamp())),
                            Backlog::plus);
                }
            }
            open.removeIf(partition -> consumer.position(partition) >= requireNonNull(ends.get(partition)));
            if (open.size() < before) {
                consumer.assign(open);
                progressAt = clock.millis();
            } else if (clock.millis() - progressAt > PATIENCE_MILLIS) {
                throw new TimeoutException(
                        "no records came from " + open.iterator().next());
            }
        }
        return backlogs;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
