package io.tailrace.sink.common.watermarks;

import static java.util.stream.Collectors.toSet;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.healing.Healer;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.settings.TaskNumber;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a task's partitions from "written up to this offset" to "complete up to this time", for the {@link WatermarkWriter}. It
 * runs on the task's thread, between writes, so a watermark never reaches the target before the rows that it covers.
 */
public final class WatermarkKeeper {

    private static final Duration LEAST_PAUSE = Duration.ofMillis(40);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** While rows queue up, watermarks get one part in this many of the task's time. */
    private static final int BACKLOG_SHARE = 60;

    /** The same at other times. */
    private static final int USUAL_SHARE = 6;

    private final AssignedTopics assignment;
    private final WorkerAccess worker;
    private final @Nullable Healer healer;
    private final @Nullable WatermarkStore store;
    private final SinkSettings settings;
    private final SinkMetrics metrics;
    private final TaskNumber number;
    private final Map<String, CopyProgress> copies = new HashMap<>();
    private final Map<String, TableName> tables = new HashMap<>();
    private final Map<TopicPartition, Long> lastKnown = new HashMap<>();
    private final Interval looks = new Interval(Duration.ofSeconds(5));
    /** For what no watermark and no write brings: a rebalance, a replay or its end. */
    private final Interval reviews = new Interval(Duration.ofMillis(700));

    private final Map<String, WatermarkLog> logs = new HashMap<>();
    private final Map<String, Long> editions = new HashMap<>();
    private final Map<String, Set<Integer>> wanted = new HashMap<>();
    private final long startedAt;
    private Map<String, WorkerAccess.TopicFacts> topics = Map.of();
    private @Nullable WatermarkWriter writer;

    private long steppedAt;
    private long stepCost;

    private boolean awaitsCheck;
    private boolean hasWork;

    /**
     * @param healer null for a target that holds no copy. The store is then this keeper's own
     * @param store null for a target that can hold no watermark, which then shows only in the metrics
     */
    public WatermarkKeeper(
            AssignedTopics assignment,
            WorkerAccess worker,
            @Nullable Healer healer,
            @Nullable WatermarkStore store,
            SinkSettings settings,
            SinkMetrics metrics,
            TaskNumber number) {
        this.assignment = assignment;
        this.worker = worker;
        this.healer = healer;
        this.store = store;
        this.settings = settings;
        this.metrics = metrics;
        this.number = number;
        this.startedAt = worker.millis();
    }

    /**
     * Comes at the end of a {@code put}. Returns whether a table's watermark has changed.
     *
     * @param unfinished gives the first offset of a partition that is still being written
     * @param hasWritten whether rows have been written since the last call
     */
    public boolean step(ToLongFunction<TopicPartition> unfinished, boolean hasWritten, boolean hasBacklog) {
        long now = worker.millis();
        hasWork |= hasWritten;
        long pause = Math.max(
                LEAST_PAUSE.toMillis(),
                Math.min(LONGEST_PAUSE.toMillis(), stepCost * (hasBacklog ? BACKLOG_SHARE : USUAL_SHARE)));
        if (!awaitsCheck && !Interval.hasElapsed(Duration.ofMillis(pause), steppedAt, now)) {
            return false;
        }
        awaitsCheck = false;
        boolean hasNews = false;
        try {
            readFeeds();
            if (hasWork || reviews.isDue(now)) {
                reviews.restart(now);
                hasWork = false;
                lookAtTopics(now);
                observe(unfinished);
                hasNews = writer != null && write(writer, now);
            }
        } catch (TargetUnavailableException | TableBlockedException e) {
            if (healer == null) {
                refused(e, now);
            } else {
                // The connection is broken only once, and the target may come back without its last writes.
                healer.outage();
            }
        } catch (ConnectException e) {
            // A target that holds no copy need not have the commands for records at all.
            if (healer != null) {
                throw e;
            }
            refused(e, now);
        }
        steppedAt = worker.millis();
        stepCost = steppedAt - now;
        return hasNews;
    }

    private boolean write(WatermarkWriter to, long now) {
        WatermarkWriter.Outcome outcome = to.write(copies, this::tableOf, now);
        awaitsCheck = outcome == WatermarkWriter.Outcome.AWAITS_CHECK;
        hasWork |= awaitsCheck || to.awaitsOthers(copies);
        return outcome == WatermarkWriter.Outcome.CHANGED;
    }

    private void refused(RuntimeException cause, long now) {
        if (writer != null) {
            writer.refused(cause, now);
        }
    }

    private void readFeeds() {
        wanted.forEach((feed, numbers) -> {
            WatermarkLog log = worker.watermarks(feed, numbers).orElse(null);
            logs.compute(feed, (unused, old) -> log);
            Long edition = log == null ? -1 : log.edition();
            hasWork |= !edition.equals(editions.put(feed, edition));
        });
    }

    /** The healer knows the topics, and only the cluster's id is missing. */
    private void lookAtTopics(long now) {
        boolean isWanted = writer == null || healer == null;
        if (isWanted && !assignment.all().isEmpty() && looks.tick(now)) {
            topics = worker.look(assignment.all().stream()
                    .map(assigned -> assigned.partitions().get(0))
                    .collect(toSet()));
            if (writer == null && store != null && !topics.isEmpty()) {
                String cluster = topics.values().iterator().next().cluster();
                writer = new WatermarkWriter(
                        assignment, healer, store, new TaskShares(store, cluster, settings.connector(), number));
            }
        }
    }

    private void observe(ToLongFunction<TopicPartition> unfinished) {
        Map<String, List<AssignedTopic>> byFeed = new HashMap<>();
        assignment
                .all()
                .forEach(assigned -> TopicNames.ofRows(assigned.topic)
                        .ifPresent(names -> byFeed.computeIfAbsent(names.watermarks(), unused -> new ArrayList<>())
                                .add(assigned)));
        copies.keySet().removeIf(topic -> assignment.get(topic) == null);
        lastKnown.keySet().removeIf(partition -> assignment.get(partition.topic()) == null);
        Set<TopicPartition> paused = worker.paused();
        LongSummaryStatistics times = new LongSummaryStatistics();
        byFeed.forEach((feed, all) -> {
            if (wanted.put(
                            feed,
                            all.stream()
                                    .flatMap(assigned -> assigned.cursors.keySet().stream())
                                    .collect(toSet()))
                    == null) {
                readFeeds();
            }
            WatermarkLog log = logs.get(feed);
            for (AssignedTopic assigned : all) {
                assigned.watermark(
                        log == null || store == null || (writer != null && writer.isUnableToShare())
                                ? SinkNote.UNTOLD
                                : 0);
                CopyProgress progress = progressOf(assigned.topic);
                if (progress != null) {
                    progress.observed(
                            log == null
                                    ? Map.of()
                                    : timesOf(assigned, progress.copy().topicId(), log, paused, unfinished));
                }
                // A table that is not captured, or is in its first snapshot, has no watermark to lag behind.
                for (TopicPartition partition : assigned.partitions()) {
                    Optional<TableName> table = log == null ? Optional.empty() : log.tableOf(partition);
                    table.ifPresent(name -> tables.put(assigned.topic, name));
                    if (log == null || table.isPresent()) {
                        times.accept(lastKnown.getOrDefault(partition, startedAt));
                    }
                }
            }
        });
        metrics.watermark.set(times.getCount() == 0 ? 0 : times.getMin());
    }

    private Map<Integer, Long> timesOf(
            AssignedTopic assigned,
            String topicId,
            WatermarkLog log,
            Set<TopicPartition> paused,
            ToLongFunction<TopicPartition> unfinished) {
        Map<Integer, Long> times = new HashMap<>();
        for (PartitionCursor cursor : assigned.cursors.values()) {
            TopicPartition partition = cursor.partition;
            if (assigned.problem().isEmpty()
                    && !paused.contains(partition)
                    && (healer == null || healer.isSound(partition))) {
                long time = log.timeAt(
                        partition, topicId, Math.min(cursor.here().orElse(-1), unfinished.applyAsLong(partition)));
                if (time > 0) {
                    times.put(partition.partition(), time);
                    lastKnown.merge(partition, time, Math::max);
                }
            }
        }
        return times;
    }

    private @Nullable CopyProgress progressOf(String topic) {
        Optional<CopyProgress.Copy> copy = healer == null
                ? Optional.ofNullable(topics.get(topic)).map(CopyProgress.Copy::of)
                : Optional.ofNullable(healer.replayOf(topic)).map(CopyProgress.Copy::of);
        return copies.compute(topic, (unused, known) -> {
            if (known == null
                    || copy.isEmpty()
                    || !known.copy().id().equals(copy.get().id())) {
                return copy.map(present -> new CopyProgress(topic, present)).orElse(null);
            }
            known.follow(copy.get());
            return known;
        });
    }

    private TableName tableOf(String topic) {
        TableName known = tables.get(topic);
        return known != null ? known : TopicNames.ofRows(topic).orElseThrow().tableOf(topic);
    }

    public void stop() {
        if (healer == null && store != null) {
            store.close();
        }
    }
}
