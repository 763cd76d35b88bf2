package io.tailrace.admin.kafka;

import static java.util.stream.Collectors.toMap;

import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.support.errors.SetupException;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The watermarks of whole row topics, as of the last {@link #catchUp}. Times are in milliseconds, and 0 stands for none. */
public final class WatermarkReader implements AutoCloseable {
    private final TopicAdmin admin;
    private final String topic;
    private WatermarkLog log = new WatermarkLog();
    private Map<String, TopicState> topics = Map.of();
    private @Nullable TopicLogReader reader;

    public WatermarkReader(TopicAdmin admin, TopicNames names) {
        this.admin = admin;
        this.topic = names.watermarks();
    }

    /**
     * @param rowTopics those that are going to be asked about
     * @throws SetupException if this client may not read the watermark topic
     */
    public void catchUp(Collection<String> rowTopics) {
        TopicState before = topics.get(topic);
        topics = admin.describe(
                Stream.concat(Stream.of(topic), rowTopics.stream()).toList());
        TopicState state = topics.get(topic);
        if (state != null && !state.mayRead()) {
            throw new SetupException("Kafka does not let this client read " + topic + ". Grant that permission.");
        }
        if (!Objects.equals(state, before)) {
            close();
        }
        if (state != null) {
            if (reader == null) {
                Map<Integer, Long> starts =
                        IntStream.range(0, state.partitions()).boxed().collect(toMap(number -> number, number -> 0L));
                reader = new TopicLogReader(admin.settings(), topic, starts);
            }
            reader.readToEnd(log::take);
            IntStream.range(0, state.partitions()).forEach(log::reachedEnd);
        }
    }

    private Stream<TopicPartition> partitions(String rowTopic) {
        return IntStream.range(
                        0, topics.getOrDefault(rowTopic, TopicState.HIDDEN).partitions())
                .mapToObj(number -> new TopicPartition(rowTopic, number));
    }

    private String id(String rowTopic) {
        return topics.getOrDefault(rowTopic, TopicState.HIDDEN).id().toString();
    }

    public long time(String rowTopic) {
        return timeAt(rowTopic, partition -> Long.MAX_VALUE);
    }

    /** That of a reader who has every event before these positions. */
    public long timeAt(String rowTopic, ToLongFunction<TopicPartition> positions) {
        return partitions(rowTopic)
                .mapToLong(partition -> log.timeAt(partition, id(rowTopic), positions.applyAsLong(partition)))
                .min()
                .orElse(0);
    }

    /** The positions that a reader must reach to be complete up to a time; empty while the topic itself is not. */
    public Optional<Map<TopicPartition, Long>> offsetsAt(String rowTopic, long time) {
        return time(rowTopic) < Math.max(1, time)
                ? Optional.empty()
                : Optional.of(partitions(rowTopic)
                        .collect(toMap(
                                partition -> partition,
                                partition -> log.offsetAt(partition, id(rowTopic), time)
                                        .orElseThrow())));
    }

    /** The rows that no event can hold, and that every sink therefore lacks. */
    public long withheld(String rowTopic) {
        return partitions(rowTopic)
                .mapToLong(partition -> log.withheld(partition, id(rowTopic)))
                .sum();
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
        reader = null;
        log = new WatermarkLog();
    }
}
