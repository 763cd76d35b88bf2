package io.tailrace.sink.common.assignment;

import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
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
    private final Map<String, AssignedTopic> assignment = new LinkedHashMap<>();
    private final Set<TopicPartition> leftPaused = new HashSet<>();
    private final @Nullable WorkerAccess worker;
    private final Duration firstPause;

    public AssignedTopics(@Nullable WorkerAccess worker, Duration firstPause) {
        this.worker = worker;
        this.firstPause = firstPause;
    }

    public Collection<AssignedTopic> all() {
        return assignment.values();
    }

    /** Null if a rebalance has taken it. */
    public @Nullable AssignedTopic get(String topic) {
        return assignment.get(topic);
    }

    public @Nullable PartitionCursor cursor(SinkRecord record) {
        AssignedTopic assigned = assignment.get(record.originalTopic());
        return assigned == null ? null : assigned.cursors.get(record.originalKafkaPartition());
    }

    @Nullable
    PartitionCursor cursor(TopicPartition partition) {
        AssignedTopic assigned = assignment.get(partition.topic());
        return assigned == null ? null : assigned.cursors.get(partition.partition());
    }

    public void open(Collection<TopicPartition> partitions, SinkTaskContext context) {
        partitions.forEach(this::open);
        // Connect keeps a partition paused if it comes back to the same task.
        partitions.stream().filter(leftPaused::remove).forEach(context::resume);
    }

    private PartitionCursor open(TopicPartition partition) {
        return assignment
                .computeIfAbsent(partition.topic(), topic -> new AssignedTopic(topic, firstPause))
                .cursors
                .computeIfAbsent(partition.partition(), number -> new PartitionCursor(partition, worker));
    }

    public void close(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            AssignedTopic assigned = assignment.get(partition.topic());
            if (assigned != null && assigned.remove(partition)) {
                leftPaused.add(partition);
            }
        }
        assignment.values().removeIf(assigned -> assigned.cursors.isEmpty());
    }

    /** Starts a {@code put}. */
    public void offer(Collection<SinkRecord> records) {
        IdentityHashMap<PartitionCursor, List<SinkRecord>> parts = new IdentityHashMap<>();
        for (SinkRecord record : records) {
            PartitionCursor cursor = cursor(record);
            cursor = cursor != null ? cursor : open(Revocations.partitionOf(record));
            parts.computeIfAbsent(cursor, unused -> new ArrayList<>()).add(record);
        }
        all().forEach(assigned ->
                assigned.cursors.values().forEach(cursor -> cursor.offer(parts.getOrDefault(cursor, List.of()))));
    }

    /** The offered records that are to be written now. The others come again. */
    public List<SinkRecord> admit() {
        List<SinkRecord> admitted = new ArrayList<>();
        for (AssignedTopic assigned : all()) {
            for (PartitionCursor cursor : assigned.cursors.values()) {
                if (assigned.isWaiting()) {
                    cursor.putBack();
                }
                admitted.addAll(cursor.admit());
            }
        }
        return admitted;
    }

    /** Ends a {@code put} that succeeds. */
    public void seek(SinkTaskContext context, long now) {
        all().forEach(assigned -> assigned.seek(context, now));
    }

    /** Gives each offset its partition's note. */
    public void annotate(Map<TopicPartition, OffsetAndMetadata> offsets, String outage) {
        for (AssignedTopic assigned : all()) {
            for (PartitionCursor cursor : assigned.cursors.values()) {
                String note = assigned.note(cursor, outage).toMetadata();
                offsets.computeIfPresent(
                        cursor.partition,
                        (unused, offset) -> new OffsetAndMetadata(cursor.committable(offset.offset()), note));
            }
        }
    }

    /** Those whose set-aside rows are to be tried again now. */
    public List<PartitionCursor> dueForRetry(long now) {
        return all().stream()
                .filter(assigned -> !assigned.isWaiting())
                .flatMap(assigned -> assigned.cursors.values().stream())
                .filter(cursor -> cursor.setAside.takeTurn(now))
                .toList();
    }

    public void report(SinkMetrics metrics) {
        metrics.setAside.set(
                all().stream().mapToLong(AssignedTopic::setAsideRows).sum());
        metrics.blocked.set(
                all().stream().filter(assigned -> !assigned.problem().isEmpty()).count());
        metrics.replaying.set(all().stream().filter(AssignedTopic::isReplaying).count());
    }
}
