package io.tailrace.verifier.compare;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.TopicOffsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Tells whether a consumer group has got to given offsets. */
final class GroupProgress implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS = 10;

    private final TopicOffsets offsets;
    private final org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer;

    GroupProgress(PipelineSettings settings, TopicOffsets offsets) {
        this.offsets = offsets;
        this.consumer = KafkaClients.consumer(settings);
    }

    /** @param ends by partition */
    boolean hasRead(String group, String topic, List<Long> ends) {
        Map<TopicPartition, Long> committed = offsets.committed(group);
        return IntStream.range(0, ends.size()).allMatch(number -> {
            TopicPartition partition = new TopicPartition(topic, number);
            long next = committed.getOrDefault(partition, 0L);
            return next >= ends.get(number) || holdsNoRecord(partition, next, ends.get(number));
        });
    }

    /** A group stops short of the marker that ends a transaction, and of records that were aborted. */
    private boolean holdsNoRecord(TopicPartition partition, long from, long until) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, from);
        for (int polls = 0; polls < POLLS; polls++) {
            List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL).records(partition);
            if (!records.isEmpty()) {
                return records.get(0).offset() >= until;
            }
            if (consumer.position(partition) >= until) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
