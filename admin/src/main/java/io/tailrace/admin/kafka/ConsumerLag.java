package io.tailrace.admin.kafka;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * What a consumer group has yet to read. It looks at the first unread record of each partition, both for its age and
 * because offsets alone mislead: a group stops short of a transaction's marker, and of records that were aborted.
 */
public final class ConsumerLag implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    /**
     * @param events the unread offsets, a few of which are markers of transactions
     * @param lagMs the age of the oldest unread event
     */
    public record Backlog(long events, long lagMs) {
        public static final Backlog NONE = new Backlog(0, 0);

        public static Backlog total(Map<TopicPartition, Backlog> backlogs) {
            return backlogs.values().stream().reduce(NONE, Backlog::plus);
        }

        public static Backlog ofTopic(Map<TopicPartition, Backlog> backlogs, String topic) {
            return backlogs.entrySet().stream()
                    .filter(each -> each.getKey().topic().equals(topic))
                    .map(Map.Entry::getValue)
                    .reduce(NONE, Backlog::plus);
        }

        private Backlog plus(Backlog other) {
            return new Backlog(events + other.events, Math.max(lagMs, other.lagMs));
        }
    }

    private final Consumer<byte[], byte[]> consumer;
    private final Duration timeout;

    public ConsumerLag(PipelineSettings settings, Duration timeout) {
        this.consumer = KafkaClients.consumer(settings);
        this.timeout = timeout;
    }

    /**
     * What lies between a group's offsets and these ends. A partition with nothing unread is left out.
     *
     * @throws TimeoutException if no further partition answers within the timeout
     */
    public Map<TopicPartition, Backlog> between(ConsumerGroups.Offsets offsets, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Backlog> backlogs = new HashMap<>();
        Map<TopicPartition, Long> open = new HashMap<>(ends);
        open.entrySet().removeIf(end -> offsets.next(end.getKey()) >= end.getValue());
        consumer.assign(open.keySet());
        open.keySet().forEach(partition -> consumer.seek(partition, offsets.next(partition)));
        Deadline deadline = Deadline.after(timeout);
        while (!open.isEmpty()) {
            int before = open.size();
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                Long end = open.remove(partition);
                if (end != null && end > record.offset()) {
                    long age = Math.max(0, offsets.askedAt() - record.timestamp());
                    backlogs.put(partition, new Backlog(end - record.offset(), age));
                }
            }
            open.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
            if (open.size() < before) {
                consumer.assign(open.keySet());
                deadline = Deadline.after(timeout);
            } else if (deadline.hasPassed()) {
                throw new TimeoutException("no records came from " + open.keySet());
            }
        }
        return backlogs;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
