package io.tailrace.sink.common.assignment;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** The partitions that a task has, by topic, and what it tells of them. */
public final class AssignedTopics {
    private final Map<String, AssignedTopic> feeds = new LinkedHashMap<>();
    private final Set<TopicPartition> leftPaused = new HashSet<>();
    private final @Nullable WorkerAccess worker;
    private final Duration firstPause;

    public AssignedTopics(@Nullable WorkerAccess worker, Duration firstPause) {
        this.worker = worker;
        this.firstPause = firstPause;
    }

    public Collection<AssignedTopic> all() {
        return feeds.values();
    }

    /** Null if a rebalance has taken it. */
    public @Nullable AssignedTopic feed(String topic) {
        return feeds.get(topic);
    }

    public @Nullable PartitionCursor cursor(SinkRecord record) {
        AssignedTopic feed = feeds.get(record.originalTopic());
        return feed == null ? null : feed.cursors.get(record.originalKafkaPartition());
    }

    public void open(Collection<TopicPartition> partitions, SinkTaskContext context) {
        partitions.forEach(this::open);
        // Connect keeps a partition paused if it comes back to the same task.
        partitions.stream().filter(leftPaused::remove).forEach(context::resume);
    }

    private PartitionCursor open(TopicPartition partition) {
        return feeds.computeIfAbsent(partition.topic(), topic -> new AssignedTopic(topic, firstPause))
                .cursors
                .computeIfAbsent(partition.partition(), number -> new PartitionCursor(partition, worker));
    }

    public void close(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            AssignedTopic feed = feeds.get(partition.topic());
            if (feed != null && feed.remove(partition)) {
                leftPaused.add(partition);
            }
        }
        feeds.values().removeIf(feed -> feed.cursors.isEmpty());
    }

    /** Starts a {@code put}. */
    public void offer(Collection<SinkRecord> records) {
        IdentityHashMap<PartitionCursor, List<SinkRecord>> parts = new IdentityHashMap<>();
        for (SinkRecord record : records) {
            PartitionCursor cursor = cursor(record);
            parts.computeIfAbsent(
                            cursor != null ? cursor : open(Revocations.partitionOf(record)),
                            unused -> new ArrayList<>())
                    .add(record);
        }
        all().forEach(feed ->
                feed.cursors.values().forEach(cursor -> cursor.offer(parts.getOrDefault(cursor, List.of()))));
    }

    /** The offered records that are to be written now. The others come again. */
    public List<SinkRecord> admit() {
        List<SinkRecord> admitted = new ArrayList<>();
        for (AssignedTopic feed : all()) {
            for (PartitionCursor cursor : feed.cursors.values()) {
                if (feed.isWaiting()) {
                    cursor.putBack();
                }
                admitted.addAll(cursor.admit());
            }
        }
        return admitted;
    }

    /** Ends a {@code put} that succeeds. */
    public void steer(SinkTaskContext context, long now) {
        all().forEach(feed -> feed.steer(context, now));
    }

    /** The offsets to commit, each with its partition's note. */
    public Map<TopicPartition, OffsetAndMetadata> annotate(
            Map<TopicPartition, OffsetAndMetadata> landed, String outage) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(landed);
        for (AssignedTopic feed : all()) {
            for (PartitionCursor cursor : feed.cursors.values()) {
                offsets.computeIfPresent(
                        cursor.partition,
                        (unused, offset) -> new OffsetAndMetadata(
                                cursor.committable(offset.offset()),
                                feed.note(cursor, outage).toMetadata()));
            }
        }
        return offsets;
    }

    /** For each topic, the notes of its partitions. */
    public List<List<SinkNote>> notes() {
        return all().stream()
                .map(feed -> feed.cursors.values().stream()
                        .map(cursor -> feed.note(cursor, ""))
                        .toList())
                .toList();
    }
}
