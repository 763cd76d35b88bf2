package io.tailrace.sink.iceberg.task;

import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Follows the watermark topics for a task's tables, and tells how far those are complete. */
final class TaskWatermarks {
    private final WorkerAccess worker;
    private final SinkMetrics metrics;
    private final long startedAt;
    private final Interval reads = new Interval(Duration.ofMillis(200));

    /** By watermark topic. */
    private final Map<String, Set<Integer>> wanted = new HashMap<>();

    private final Map<String, Optional<WatermarkLog>> logs = new HashMap<>();

    TaskWatermarks(WorkerAccess worker, SinkMetrics metrics) {
        this.worker = worker;
        this.metrics = metrics;
        this.startedAt = worker.millis();
    }

    void readOn(long now) {
        if (reads.tick(now)) {
            wanted.forEach((feed, numbers) -> logs.put(feed, worker.watermarks(feed, numbers)));
        }
    }

    /** Null if there is none to go by, and while the connector is paused, so that its lag shows. */
    @Nullable
    WatermarkLog logFor(AssignedTopic assigned, @Nullable TopicFacts facts) {
        Set<Integer> numbers = wanted.computeIfAbsent(feedOf(assigned), feed -> new HashSet<>());
        IntStream.range(0, facts == null ? 0 : facts.partitions()).forEach(numbers::add);
        boolean isPaused = !assigned.isWaiting() && worker.paused().containsAll(assigned.partitions());
        return isPaused
                ? null
                : logs.getOrDefault(feedOf(assigned), Optional.empty()).orElse(null);
    }

    void tell(Collection<TopicLane> lanes) {
        LongSummaryStatistics times = new LongSummaryStatistics();
        for (TopicLane lane : lanes) {
            Optional<WatermarkLog> log = logs.get(feedOf(lane.assigned));
            lane.tell(log == null || log.isPresent());
            // A table that is not captured, or is in its first snapshot, has no watermark to lag behind.
            if (log == null
                    || log.isEmpty()
                    || log.get().tableOf(lane.assigned.partitions().get(0)).isPresent()) {
                lane.watermark().ifPresent(time -> times.accept(time > 0 ? time : startedAt));
            }
        }
        metrics.watermark.set(times.getCount() == 0 ? 0 : times.getMin());
    }

    private static String feedOf(AssignedTopic assigned) {
        return TopicNames.ofRows(assigned.topic).orElseThrow().watermarks();
    }
}
