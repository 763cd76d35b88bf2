package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the target's records with what the task left there, every few seconds and whether or not rows arrive. No record
 * of a partition is written before that has been done for it.
 */
public final class Healer implements CopyKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(Healer.class);
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

    private final AssignedTopics assignment;
    private final WorkerAccess worker;
    private final TargetStore store;
    private final SinkSettings settings;
    private final SinkMetrics metrics;
    private final Sweeper sweeper;
    private final ColumnListCheck columnLists;
    private final CheckSchedule schedule = new CheckSchedule();
    private final Map<String, TopicCopy> copies = new HashMap<>();
    private final Set<TopicPartition> opened = new HashSet<>();
    private final Set<TopicPartition> uncommitted = new HashSet<>();
    private @Nullable String cluster;
    private boolean hasJustChecked;

    public Healer(
            AssignedTopics assignment,
            WorkerAccess worker,
            TargetStore store,
            Supplier<TargetStore> more,
            SinkSettings settings,
            SinkMetrics metrics) {
        this.assignment = assignment;
        this.worker = worker;
        this.store = store;
        this.settings = settings;
        this.metrics = metrics;
        this.sweeper = new Sweeper(more, settings.passesDeletes(), metrics);
        this.columnLists = new ColumnListCheck(store, settings);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        opened.addAll(partitions);
        schedule.checkAtOnce();
    }

    @Override
    public boolean isDue(boolean isBusy) {
        hasJustChecked = false;
        long now = worker.millis();
        if (isBusy) {
            schedule.noteActivity(now);
        }
        return schedule.isFullCheckDue(now)
                || (schedule.isStepDue(now, isBusy)
                        && !assignment.all().stream().allMatch(this::isSettled));
    }

    private boolean isSettled(AssignedTopic assigned) {
        TopicCopy copy = copies.get(assigned.topic);
        return copy != null && copy.isSettled();
    }

    @Override
    public void check() {
        long began = worker.millis();
        boolean isFull = schedule.isFullCheckDue(began);
        if (!opened.isEmpty()) {
            worker.committedNotes(Set.copyOf(opened))
                    .ifPresent(notes -> opened.stream()
                            .filter(partition -> !notes.containsKey(partition))
                            .forEach(uncommitted::add));
            opened.clear();
        }
        check(assignment.all().stream()
                .filter(assigned -> isFull || !isSettled(assigned))
                .toList());
        schedule.checked(isFull, began, worker.millis());
        hasJustChecked = isFull;
    }

    private void check(List<AssignedTopic> due) {
        Set<TopicPartition> partitions = new HashSet<>();
        due.forEach(assigned -> partitions.addAll(assigned.partitions()));
        if (cluster == null && !due.isEmpty()) {
            cluster = worker.look(partitions).values().stream()
                    .map(TopicFacts::cluster)
                    .findAny()
                    .orElse(null);
        }
        String known = cluster;
        if (known == null || due.isEmpty()) {
            due.forEach(assigned -> assigned.healingFailure(ReplayReasons.UNKNOWN_TOPIC));
            return;
        }
        Map<String, String> records = store.read(due.stream()
                .flatMap(assigned -> copyOf(assigned, known).keys().stream())
                .toList());
        long now = worker.millis();
        Map<String, TopicFacts> topics = worker.look(partitions);
        for (AssignedTopic assigned : due) {
            TopicFacts facts = topics.get(assigned.topic);
            if (facts != null) {
                check(assigned, copyOf(assigned, known), records, facts, now);
            } else if (!isSettled(assigned)) {
                assigned.healingFailure(ReplayReasons.UNKNOWN_TOPIC);
            }
        }
    }

    private void check(
            AssignedTopic assigned, TopicCopy copy, Map<String, String> records, TopicFacts facts, long now) {
        ReplayRecord before = copy.replay();
        try {
            copy.check(records, facts, uncommitted, schedule.slack(), now);
            uncommitted.removeIf(partition -> partition.topic().equals(assigned.topic));
            ReplayRecord replay = copy.replay();
            if (replay != null && !replay.done() && assigned.cursors.containsKey(0)) {
                ReplayRecord advanced = sweeper.advance(copy.state, replay, now);
                if (!replay.equals(advanced)) {
                    copy.follow(advanced);
                }
                if (!sweeper.failure(assigned.topic).isEmpty()) {
                    assigned.healingFailure(sweeper.failure(assigned.topic));
                }
            }
        } catch (TableBlockedException e) {
            assigned.healingFailure(String.valueOf(e.getMessage()));
            copy.follow(null);
        }
        if (!Objects.equals(before, copy.replay())) {
            schedule.noteActivity(now);
        }
    }

    private TopicCopy copyOf(AssignedTopic assigned, String cluster) {
        return copies.computeIfAbsent(
                assigned.topic, topic -> new TopicCopy(assigned, store, cluster, settings, metrics));
    }

    @Override
    public void holdBack() {
        for (AssignedTopic assigned : assignment.all()) {
            TopicCopy copy = copies.get(assigned.topic);
            assigned.cursors.forEach((partition, cursor) -> {
                if (cursor.hasRecords() && (copy == null || !copy.isReady(partition))) {
                    assigned.defer(worker.millis());
                }
            });
        }
    }

    @Override
    public boolean claim(List<SinkEvent> events) {
        columnLists.check(events);
        TopicCopy copy = copies.get(events.get(0).topic());
        return copy != null && copy.claim(events);
    }

    /** Until a new place's incarnation is recorded, its loss would go unnoticed. */
    @Override
    public boolean creates(List<SinkEvent> events) {
        TopicCopy copy = copies.get(events.get(0).topic());
        return copy != null && copy.creates(events);
    }

    @Override
    public void confirm(List<SinkEvent> events, boolean hasLanded) {
        TopicCopy copy = copies.get(events.get(0).topic());
        if (copy != null) {
            copy.confirm(events, hasLanded);
        }
    }

    /** The topic's record as of the last check; null while that is not known. */
    public @Nullable ReplayRecord replayOf(String topic) {
        TopicCopy copy = copies.get(topic);
        return copy == null ? null : copy.replay();
    }

    /** Whether the target is known to be right up to the partition's cursor. */
    public boolean isSound(TopicPartition partition) {
        TopicCopy copy = copies.get(partition.topic());
        return copy != null && copy.isSound(partition.partition(), worker.millis());
    }

    /** Whether this {@code put} has checked every topic. */
    public boolean hasJustChecked() {
        return hasJustChecked;
    }

    /** Has the next {@code put} check the target. */
    public void checkAtOnce() {
        schedule.checkAtOnce();
    }

    /** The target may come back without its last writes, so each partition goes back to the position that it then has. */
    @Override
    public void outage() {
        copies.values().forEach(TopicCopy::forgetPositions);
        copies.keySet().forEach(sweeper::cancel);
        schedule.restart();
    }

    /**
     * Saves the positions of those with nothing unfinished, so that their
     * next owners need not repeat the last seconds.
     */
    @Override
    public void close(Collection<TopicPartition> partitions, Set<TopicPartition> unfinished) {
        Deadline deadline = Deadline.after(CLOSE_WAIT);
        for (TopicPartition partition : partitions) {
            TopicCopy copy = copies.get(partition.topic());
            try {
                if (copy != null) {
                    copy.leave(partition.partition(), !deadline.hasPassed() && !unfinished.contains(partition));
                }
            } catch (TargetUnavailableException | TableBlockedException e) {
                LOG.info("The last seconds of {} will be read again. {}", partition, e.getMessage());
                outage();
            }
            if (partition.partition() == 0) {
                sweeper.cancel(partition.topic());
            }
        }
        assignment.all().stream()
                .filter(assigned -> partitions.containsAll(assigned.partitions()))
                .forEach(assigned -> copies.remove(assigned.topic));
        partitions.forEach(opened::remove);
        partitions.forEach(uncommitted::remove);
    }

    @Override
    public void stop() {
        sweeper.close();
        store.close();
    }
}
