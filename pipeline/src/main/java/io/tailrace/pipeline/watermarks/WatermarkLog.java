package io.tailrace.pipeline.watermarks;

import io.tailrace.core.tables.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;

/**
 * What one watermark topic says, as far as it has been read. Times are in milliseconds, and 0 stands for no watermark. Questions
 * name the row topic's id, since offsets mean nothing in another topic of the same name. Not for several threads.
 */
public final class WatermarkLog {
    private final Map<TopicPartition, Map<Integer, WatermarkSeries>> byPartition = new HashMap<>();
    private final Map<Integer, Map<Watermark.Key, WatermarkSeries>> byTask = new HashMap<>();

    /** The ticks that are yet to be applied, by partition of the watermark topic and then by task. */
    private final Map<Integer, Map<Integer, Watermark>> ticks = new HashMap<>();

    private boolean hasSharedPartitions;
    private long edition;

    /**
     * Skips a record that is no watermark.
     *
     * @throws SetupException if a newer release wrote it
     */
    public void take(ConsumerRecord<byte[], byte[]> record) {
        if (record.key() == null) {
            return;
        }
        try {
            Watermark.Key key = WatermarkFormat.readKey(record.key());
            if (record.value() == null) {
                withdraw(key);
            } else {
                take(WatermarkFormat.read(key, record.value()), record.partition());
            }
        } catch (IOException | SerializationException notOurs) {
            // It claims nothing, so nothing is lost.
        }
    }

    public void take(Watermark mark, int from) {
        edition++;
        Watermark.Key key = mark.key();
        if (mark.isTick()) {
            ticks.computeIfAbsent(from, unused -> new HashMap<>()).put(key.task(), mark);
            return;
        }
        hasSharedPartitions |= mark.writers() > 1;
        Map<Watermark.Key, WatermarkSeries> ofTask = byTask.computeIfAbsent(key.task(), unused -> new HashMap<>());
        WatermarkSeries series = ofTask.get(key);
        if (series != null && series.last().topicId().equals(mark.topicId())) {
            series.take(mark);
        } else {
            series = new WatermarkSeries(mark);
            ofTask.put(key, series);
            byPartition
                    .computeIfAbsent(partitionOf(key), unused -> new HashMap<>())
                    .put(key.task(), series);
        }
    }

    private void withdraw(Watermark.Key key) {
        edition++;
        byTask.getOrDefault(key.task(), new HashMap<>()).remove(key);
        byPartition.computeIfPresent(partitionOf(key), (unused, tasks) -> {
            tasks.remove(key.task());
            return tasks.isEmpty() ? null : tasks;
        });
    }

    private static TopicPartition partitionOf(Watermark.Key key) {
        return new TopicPartition(key.topic(), key.partition());
    }

    /**
     * Applies the clocks of a partition of the watermark topic that has been read to its end. Before the end, compaction may
     * have removed the record with which a table stopped following its clock.
     */
    public void reachedEnd(int partition) {
        ticks.getOrDefault(partition, Map.of())
                .forEach((task, tick) -> byTask.getOrDefault(task, Map.of()).values().stream()
                        .filter(series -> series.last().clock() == tick.clock())
                        .forEach(series -> series.advance(tick.time())));
        edition += ticks.remove(partition) == null ? 0 : 1;
    }

    /** Changes whenever an answer may have. */
    public long edition() {
        return edition;
    }

    /** Whether {@link #reachedEnd} would have anything to apply. */
    public boolean hasTicks(int partition) {
        return ticks.containsKey(partition);
    }

    /** Whether the watermarks of a row topic's partition may lie in every partition of the watermark topic. */
    public boolean hasSharedPartitions() {
        return hasSharedPartitions;
    }

    /** Empty unless every task that writes to the partition has given it a watermark. */
    private List<WatermarkSeries> of(TopicPartition partition, String topicId) {
        List<WatermarkSeries> all =
                new ArrayList<>(byPartition.getOrDefault(partition, Map.of()).values());
        all.removeIf(series -> !series.last().topicId().equals(topicId));
        return all.stream().allMatch(series -> series.last().writers() == all.size()) ? all : List.of();
    }

    /** The watermark of a reader who has every event before this position. */
    public long timeAt(TopicPartition partition, String topicId, long position) {
        return of(partition, topicId).stream()
                .mapToLong(series -> series.timeAt(position))
                .min()
                .orElse(0);
    }

    /** The position that a reader must reach to be complete up to this time; empty while the partition itself is not. */
    public OptionalLong offsetAt(TopicPartition partition, String topicId, long time) {
        return timeAt(partition, topicId, Long.MAX_VALUE) < Math.max(1, time)
                ? OptionalLong.empty()
                : of(partition, topicId).stream()
                        .mapToLong(series -> series.offsetAt(time).orElseThrow())
                        .max();
    }

    public long withheld(TopicPartition partition, String topicId) {
        return of(partition, topicId).stream()
                .mapToLong(series -> series.last().withheld())
                .sum();
    }

    /** By its whole name, of which a topic's may hold only a part. */
    public Optional<TableName> tableOf(TopicPartition partition) {
        return byPartition.getOrDefault(partition, Map.of()).values().stream()
                .map(series -> series.last().table())
                .findAny();
    }
}
