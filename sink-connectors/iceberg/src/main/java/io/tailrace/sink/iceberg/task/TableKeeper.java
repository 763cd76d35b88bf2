package io.tailrace.sink.iceberg.task;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.healing.CopyKeeper;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Keeps a {@link TopicLane} for each of a task's topics, and gives each its turn. No call waits for a catalog, but for the last. */
public final class TableKeeper implements CopyKeeper {
    /** What is not committed by then is read again, unless it still gets there first. */
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(15);

    private final AssignedTopics assignment;
    private final WorkerAccess worker;
    private final TaskTools tools;
    private final TaskWatermarks watermarks;
    private final AtomicLong unkept;
    private final Map<String, TopicLane> lanes = new ConcurrentHashMap<>();
    private final Map<String, TableJobs> tables = new HashMap<>();
    private final Set<TopicPartition> opened = new HashSet<>();
    private final Interval checks = new Interval(Duration.ofMillis(50));

    public TableKeeper(IcebergSettings settings, AssignedTopics assignment, WorkerAccess worker, SinkMetrics metrics) {
        this.assignment = assignment;
        this.worker = worker;
        tools = new TaskTools(settings, metrics, worker::millis);
        watermarks = new TaskWatermarks(worker, metrics);
        unkept = metrics.add("tables-unmaintained", "Tables whose last compaction or cleaning has failed.");
    }

    /** For the writers' threads. */
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        TopicLane lane = lanes.get(events.get(0).topic());
        if (lane != null) {
            lane.buffer.write(events, rejected);
        }
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        opened.addAll(partitions);
        var unused = leave(partitions, lane -> false);
    }

    @Override
    public boolean isDue(boolean isBusy) {
        long now = worker.millis();
        watermarks.readOn(now);
        return checks.isDue(now)
                && (lanes.size() != assignment.all().size()
                        || lanes.values().stream().anyMatch(lane -> lane.hasNews() || lane.isStepDue(now))
                        || TaskMemory.fullest(lanes.values())
                                .filter(TopicLane::isFree)
                                .isPresent()
                        || TaskMemory.hasTooManyBuffers(lanes.values()));
    }

    @Override
    public void check() {
        followAssignment();
        TaskMemory.freeBuffers(lanes.values());
        long began = worker.millis();
        lanes.values().forEach(lane -> lane.takeNews(began));
        TopicLane fullest =
                TaskMemory.fullest(lanes.values()).filter(TopicLane::isFree).orElse(null);
        List<TopicLane> due = lanes.values().stream()
                .filter(lane -> lane.equals(fullest) || lane.isStepDue(began))
                .toList();
        if (!due.isEmpty()) {
            Map<String, TopicFacts> topics = worker.look(due.stream()
                    .flatMap(lane -> lane.assigned.partitions().stream())
                    .collect(toSet()));
            for (TopicLane lane : due) {
                TopicFacts facts = topics.get(lane.assigned.topic);
                lane.step(facts, watermarks.logFor(lane.assigned, facts), lane.equals(fullest), began);
            }
        }
        watermarks.tell(lanes.values());
        unkept.set(tables.values().stream().filter(TableJobs::isUnkept).count());
        checks.restart(worker.millis());
    }

    private void followAssignment() {
        Set<TopicPartition> fresh = Set.copyOf(opened);
        opened.clear();
        Map<TopicPartition, String> notes =
                fresh.isEmpty() ? null : worker.committedNotes(fresh).orElse(null);
        for (AssignedTopic assigned : assignment.all()) {
            try {
                lanes.computeIfAbsent(
                        assigned.topic,
                        topic -> new TopicLane(
                                assigned,
                                assigned.partitions().stream()
                                        .filter(each ->
                                                notes != null && fresh.contains(each) && !notes.containsKey(each))
                                        .map(TopicPartition::partition)
                                        .collect(toSet()),
                                tables.computeIfAbsent(topic, unused -> new TableJobs(topic, tools)),
                                tools));
            } catch (TableBlockedException e) {
                assigned.healingFailure(String.valueOf(e.getMessage()));
            }
        }
        for (String topic : List.copyOf(tables.keySet())) {
            if (assignment.get(topic) == null) {
                requireNonNull(tables.remove(topic)).release();
            }
        }
    }

    @Override
    public void holdBack() {
        List<TopicLane> waiting = TaskMemory.waiting(lanes.values());
        for (AssignedTopic assigned : assignment.all()) {
            TopicLane lane = lanes.get(assigned.topic);
            if ((lane == null || !lane.isReady() || waiting.contains(lane))
                    && assigned.cursors.values().stream().anyMatch(PartitionCursor::hasRecords)) {
                assigned.defer(worker.millis());
            }
        }
    }

    /** A table has no versions to compare. So once an event that was set aside has landed, all that follow it are written again. */
    @Override
    public void confirm(List<SinkEvent> events, boolean hasLanded) {
        AssignedTopic assigned = assignment.get(events.get(0).topic());
        if (!hasLanded || assigned == null || assigned.setAsideRows() == 0) {
            return;
        }
        for (SinkEvent event : events) {
            PartitionCursor cursor = assignment.cursor(event.record());
            if (cursor != null && cursor.setAside.has(event.record().originalKafkaOffset())) {
                cursor.goBack(event.record().originalKafkaOffset() + 1);
            }
        }
    }

    @Override
    public void limit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        lanes.values().forEach(lane -> lane.limit(offsets));
        long interval = tools.settings.commitInterval().toMillis();
        offsets.replaceAll((partition, offset) -> partition.partition() > 0
                ? offset
                : new OffsetAndMetadata(
                        offset.offset(),
                        SinkNote.parse(offset.metadata())
                                .withCommitInterval(interval)
                                .toMetadata()));
    }

    @Override
    public void close(Collection<TopicPartition> partitions, Set<TopicPartition> unfinished) {
        partitions.forEach(opened::remove);
        Set<TopicPartition> leaving = Set.copyOf(partitions);
        try {
            leave(partitions, lane -> leaving.containsAll(lane.assigned.partitions()))
                    .get(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LoggerFactory.getLogger(TableKeeper.class)
                    .info("Some events since the last commit will be read again. {}", IcebergFailures.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A lane lasts as long as its topic's partitions stay the same. */
    private CompletableFuture<Void> leave(Collection<TopicPartition> partitions, Predicate<TopicLane> commits) {
        return CompletableFuture.allOf(partitions.stream()
                .map(partition -> lanes.remove(partition.topic()))
                .filter(Objects::nonNull)
                .map(lane -> lane.close(commits.test(lane)))
                .toArray(CompletableFuture[]::new));
    }

    @Override
    public void stop() {
        tools.close();
    }
}
