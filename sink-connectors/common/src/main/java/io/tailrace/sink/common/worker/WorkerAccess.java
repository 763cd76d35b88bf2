package io.tailrace.sink.common.worker;

import io.tailrace.pipeline.watermarks.WatermarkLog;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What a task must know of Kafka to heal its target, and Connect's API does not tell. Only the task's thread uses it. */
public interface WorkerAccess extends AutoCloseable {
    /** Whether a topic is known to have every row of its table. */
    enum Content {
        WHOLE,
        /** It is being filled again, or is no topic that a reconciler made. */
        PARTIAL,
        /** The sink may not read its settings. */
        UNKNOWN
    }

    /** @param end the offset before which every transaction is decided */
    record Span(long start, long end) {}

    /**
     * A row topic as it is now. Its spans were read last.
     *
     * @param id is another when the topic has been made again
     * @param spans of the partitions that were asked for
     */
    record TopicFacts(
            String cluster,
            String id,
            int partitions,
            Duration deleteRetention,
            Content content,
            Map<Integer, Span> spans) {}

    /** By name. It leaves out a topic that is gone, or of which Kafka does not tell within seconds. */
    Map<String, TopicFacts> look(Set<TopicPartition> partitions);

    /** The offset that the task's consumer reads next; empty while it does not know. */
    OptionalLong position(TopicPartition partition);

    /** The metadata of the connector's offsets, for those partitions that have one. Empty if Kafka does not tell within seconds. */
    Optional<Map<TopicPartition, String>> committedNotes(Set<TopicPartition> partitions);

    /** The partitions that the consumer does not read for now, as while the connector is paused. */
    Set<TopicPartition> paused();

    /**
     * Reads on in a watermark topic, without waiting. Empty if the task may not read it.
     *
     * @param partitions the numbers of the row topics' partitions whose watermarks are wanted
     */
    Optional<WatermarkLog> watermarks(String topic, Set<Integer> partitions);

    long millis();

    @Override
    void close();
}
