package io.tailrace.reconciler.watermarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.watermarks.Watermark;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** One task's watermarks of one table, in one row topic: one for each partition that the task writes to. */
final class TableWatermarks {
    final EmissionTracker emission;
    final TopicState topic;

    private final TableName table;
    private final List<Watermark.Key> keys;
    private final int writers;
    private final WatermarkSender sender;
    private final Map<Watermark.Key, Watermark> latest = new HashMap<>();

    /** Where the partitions ended at some time in this life of the task, which is after all events of earlier lives. */
    private Map<TopicPartition, CompletableFuture<Long>> firstEnds = Map.of();

    TableWatermarks(
            Environment environment, TaskState task, TableName table, TopicState topic, WatermarkSender sender) {
        this.emission = new EmissionTracker(task, table);
        this.topic = topic;
        this.table = table;
        this.keys = keys(environment, task.partition(), table, topic.partitions());
        this.writers = topic.partitions() == environment.partitions() ? 1 : environment.partitions();
        this.sender = sender;
    }

    /** A row topic that has kept another partition count gets events from every task in every partition. */
    static List<Watermark.Key> keys(Environment environment, int task, TableName table, int partitions) {
        String topic = environment.names().rows(table);
        return (partitions == environment.partitions() ? IntStream.of(task) : IntStream.range(0, partitions))
                .mapToObj(partition -> new Watermark.Key(topic, partition, task))
                .toList();
    }

    List<TopicPartition> partitions() {
        return keys.stream().map(TableWatermarks::partitionOf).toList();
    }

    /** The partitions whose ends are to be asked for. */
    List<TopicPartition> unasked() {
        return firstEnds.isEmpty() || firstEnds.values().stream().anyMatch(CompletableFuture::isCompletedExceptionally)
                ? partitions()
                : List.of();
    }

    void asked(Map<TopicPartition, CompletableFuture<Long>> ends) {
        firstEnds = unasked().stream().collect(toMap(where -> where, where -> requireNonNull(ends.get(where))));
    }

    boolean knowsItsEnds() {
        return !firstEnds.isEmpty()
                && firstEnds.values().stream().allMatch(end -> end.isDone() && !end.isCompletedExceptionally());
    }

    /**
     * Publishes how far the emission has come. A partition that is as it was last time follows the clock from here on.
     *
     * @param ends of what this thread has written
     * @param clock {@link Watermark#NO_CLOCK} if it is ahead of this table
     */
    void publish(Map<TopicPartition, Long> ends, long clock) {
        long withheld = emission.withheld();
        for (Watermark.Key key : keys) {
            TopicPartition where = partitionOf(key);
            long offset = Math.max(requireNonNull(firstEnds.get(where)).join(), ends.getOrDefault(where, 0L));
            Watermark last = latest.get(key);
            boolean isIdle = last != null && last.offset() == offset && last.withheld() == withheld;
            Watermark next = new Watermark(
                    key,
                    table,
                    topic.id().toString(),
                    emission.emittedUntil(),
                    offset,
                    writers,
                    withheld,
                    isIdle ? clock : Watermark.NO_CLOCK);
            latest.put(key, next);
            if (last == null || !follows(last) || !follows(next)) {
                sender.send(next);
            }
            withheld = 0;
        }
    }

    boolean followsClock() {
        return latest.values().stream().anyMatch(TableWatermarks::follows);
    }

    /** Comes before a tick that this table has not reached. */
    void leaveClock() {
        latest.replaceAll((key, last) -> {
            Watermark alone = last.following(Watermark.NO_CLOCK);
            if (follows(last)) {
                sender.send(alone);
            }
            return alone;
        });
    }

    /** For readers who know nothing of clocks. */
    void repeat() {
        latest.values().stream().filter(TableWatermarks::follows).forEach(sender::send);
    }

    private static boolean follows(Watermark mark) {
        return mark.clock() != Watermark.NO_CLOCK;
    }

    private static TopicPartition partitionOf(Watermark.Key key) {
        return new TopicPartition(key.topic(), key.partition());
    }
}
