package io.tailrace.sink.common;

import io.tailrace.pipeline.topics.SinkNote;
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
final class Feeds {
    private final Map<String, Feed> feeds = new LinkedHashMap<>();
    private final Set<TopicPartition> leftPaused = new HashSet<>();
    private final @Nullable Worker worker;
    private final Duration firstPause;

    Feeds(@Nullable Worker worker, Duration firstPause) {
        this.worker = worker;
        this.firstPause = firstPause;
    }

    Collection<Feed> all() {
        return feeds.values();
    }

    /** Null if a rebalance has taken it. */
    @Nullable
    Feed feed(String topic) {
        return feeds.get(topic);
    }

    @Nullable
    Cursor cursor(SinkRecord record) {
        Feed feed = feeds.get(record.originalTopic());
        return feed == null ? null : feed.cursors.get(record.originalKafkaPartition());
    }

    void open(Collection<TopicPartition> partitions, SinkTaskContext context) {
        partitions.forEach(this::open);
        // Connect keeps a partition paused if it comes back to the same task.
        partitions.stream().filter(leftPaused::remove).forEach(context::resume);
    }

    private Cursor open(TopicPartition partition) {
        return feeds.computeIfAbsent(partition.topic(), topic -> new Feed(topic, firstPause))
                .cursors
                .computeIfAbsent(partition.partition(), number -> new Cursor(partition, worker));
    }

    void close(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            Feed feed = feeds.get(partition.topic());
            if (feed != null && feed.remove(partition)) {
                leftPaused.add(partition);
            }
        }
        feeds.values().removeIf(feed -> feed.cursors.isEmpty());
    }

    /** Starts a {@code put}. */
    void offer(Collection<SinkRecord> records) {
        IdentityHashMap<Cursor, List<SinkRecord>> parts = new IdentityHashMap<>();
        for (SinkRecord record : records) {
            Cursor cursor = cursor(record);
            parts.computeIfAbsent(
                            cursor != null ? cursor : open(Revocations.partitionOf(record)),
                            unused -> new ArrayList<>())
                    .add(record);
        }
        all().forEach(feed ->
                feed.cursors.values().forEach(cursor -> cursor.offer(parts.getOrDefault(cursor, List.of()))));
    }

    /** The offered records that are to be written now. The others come again. */
    List<SinkRecord> admit() {
        List<SinkRecord> admitted = new ArrayList<>();
        for (Feed feed : all()) {
            for (Cursor cursor : feed.cursors.values()) {
                if (feed.isWaiting()) {
                    cursor.putBack();
                }
                admitted.addAll(cursor.admit());
            }
        }
        return admitted;
    }

    /** Ends a {@code put} that succeeds. */
    void steer(SinkTaskContext context, long now) {
        all().forEach(feed -> feed.steer(context, now));
    }

    /** The offsets to commit, each with its partition's note. */
    Map<TopicPartition, OffsetAndMetadata> annotate(Map<TopicPartition, OffsetAndMetadata> landed, String outage) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(landed);
        for (Feed feed : all()) {
            for (Cursor cursor : feed.cursors.values()) {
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
    List<List<SinkNote>> notes() {
        return all().stream()
                .map(feed -> feed.cursors.values().stream()
                        .map(cursor -> feed.note(cursor, ""))
                        .toList())
                .toList();
    }
}
