package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the target's records with what the task left there, every few seconds and whether or not rows arrive. No record
 * of a partition is written before that has been done for it.
 */
public final class Healer {
    private static final Logger LOG = LoggerFactory.getLogger(Healer.class);
    private static final long FAREWELL_MILLIS = 2000;
    private static final String UNKNOWN_TOPIC = "Kafka does not tell the sink of the topic's id, settings and ends.";

    private final AssignedTopics feeds;
    private final WorkerAccess worker;
    private final TargetStore store;
    private final SinkSettings settings;
    private final SinkMetrics metrics;
    private final Sweeper sweeper;
    private final ColumnListCheck columnLists;
    private final CheckSchedule pace = new CheckSchedule();
    private final Map<String, TopicCopy> copies = new HashMap<>();
    private final Set<TopicPartition> opened = new HashSet<>();
    private final Set<TopicPartition> uncommitted = new HashSet<>();
    private @Nullable String cluster;

    public Healer(
            AssignedTopics feeds,
            WorkerAccess worker,
            TargetStore store,
            Supplier<TargetStore> more,
            SinkSettings settings,
            SinkMetrics metrics) {
        this.feeds = feeds;
        this.worker = worker;
        this.store = store;
        this.settings = settings;
        this.metrics = metrics;
        this.sweeper = new Sweeper(more, settings.passesDeletes(), metrics);
        this.columnLists = new ColumnListCheck(store, settings);
    }

    public void open(Collection<TopicPartition> partitions) {
        opened.addAll(partitions);
        pace.hurry();
    }

    public boolean isDue(boolean isBusy) {
        long now = worker.millis();
        if (isBusy) {
            pace.stir(now);
        }
        return pace.isFullCheckDue(now)
                || (pace.isStepDue(now, isBusy) && !feeds.all().stream().allMatch(this::isSettled));
    }

    private boolean isSettled(AssignedTopic feed) {
        TopicCopy copy = copies.get(feed.topic);
        ReplayRecord replay = copy == null ? null : copy.replay();
        return copy != null
                && replay != null
                && replay.done()
                && feed.cursors.keySet().stream().allMatch(copy::isReady);
    }

    /** Nothing may be under way. */
    public void check() {
        long began = worker.millis();
        boolean isFull = pace.isFullCheckDue(began);
        if (!opened.isEmpty()) {
            uncommitted.addAll(worker.uncommitted(Set.copyOf(opened)));
            opened.clear();
        }
        check(feeds.all().stream().filter(feed -> isFull || !isSettled(feed)).toList());
        pace.checked(isFull, began, worker.millis());
    }

    private void check(List<AssignedTopic> due) {
        Set<TopicPartition> partitions = due.stream()
                .flatMap(feed -> feed.cursors.values().stream())
                .map(cursor -> cursor.partition)
                .collect(Collectors.toSet());
        if (cluster == null && !due.isEmpty()) {
            cluster = worker.look(partitions).values().stream()
                    .map(TopicFacts::cluster)
                    .findAny()
                    .orElse(null);
        }
        String known = cluster;
        if (known == null || due.isEmpty()) {
            due.forEach(feed -> feed.trouble(UNKNOWN_TOPIC));
            return;
        }
        Map<String, String> records = store.read(due.stream()
                .flatMap(feed -> copyOf(feed, known).keys().stream())
                .toList());
        long now = worker.millis();
        Map<String, TopicFacts> topics = worker.look(partitions);
        for (AssignedTopic feed : due) {
            TopicFacts facts = topics.get(feed.topic);
            if (facts != null) {
                check(feed, copyOf(feed, known), records, facts, now);
            } else if (!isSettled(feed)) {
                feed.trouble(UNKNOWN_TOPIC);
            }
        }
    }

    private void check(AssignedTopic feed, TopicCopy copy, Map<String, String> records, TopicFacts facts, long now) {
        ReplayRecord before = copy.replay();
        try {
            copy.check(records, facts, uncommitted, pace.slack(), now);
            uncommitted.removeIf(partition -> partition.topic().equals(feed.topic));
            ReplayRecord replay = copy.replay();
            if (replay != null && !replay.done() && feed.cursors.containsKey(0)) {
                ReplayRecord advanced = sweeper.advance(copy.ledger, replay, now);
                if (!replay.equals(advanced)) {
                    copy.follow(advanced);
                }
                if (!sweeper.failure(feed.topic).isEmpty()) {
                    feed.trouble(sweeper.failure(feed.topic));
                }
            }
        } catch (TableBlockedException e) {
            feed.trouble(String.valueOf(e.getMessage()));
            copy.follow(null);
        }
        if (!Objects.equals(before, copy.replay())) {
            pace.stir(now);
        }
    }

    private TopicCopy copyOf(AssignedTopic feed, String cluster) {
        return copies.computeIfAbsent(
                feed.topic,
                topic -> new TopicCopy(
                        feed,
                        new TopicRecords(store, TopicRecords.keyOf(cluster, settings.connector(), topic)),
                        settings,
                        metrics));
    }

    /** Has the offered records of the partitions that are yet to be checked come again. */
    public void holdBack() {
        for (AssignedTopic feed : feeds.all()) {
            TopicCopy copy = copies.get(feed.topic);
            feed.cursors.forEach((partition, cursor) -> {
                if (cursor.hasRecords() && (copy == null || !copy.isReady(partition))) {
                    feed.defer(worker.millis());
                }
            });
        }
    }

    /** Comes before the events of one table and topic are written. False if they must come again. */
    public boolean claim(List<SinkEvent> events) {
        columnLists.check(events);
        TopicCopy copy = copies.get(events.get(0).record().originalTopic());
        String place = PlaceTracker.of(store, events);
        return copy != null && (place == null || copy.claim(place));
    }

    /** Whether the write makes its place. Until that place's incarnation is recorded, its loss would go unnoticed. */
    public boolean creates(List<SinkEvent> events) {
        TopicCopy copy = copies.get(events.get(0).record().originalTopic());
        ReplayRecord replay = copy == null ? null : copy.replay();
        String place = PlaceTracker.of(store, events);
        return replay != null && place != null && PlaceTracker.isAwaited(replay, place);
    }

    /** Comes after they are written. */
    public void confirm(List<SinkEvent> events, boolean hasLanded) {
        TopicCopy copy = copies.get(events.get(0).record().originalTopic());
        String place = PlaceTracker.of(store, events);
        if (copy != null && place != null && copy.awaits(place)) {
            events.stream()
                    .filter(event -> !event.isDelete())
                    .collect(Collectors.groupingBy(event -> event.record().originalKafkaPartition()))
                    .forEach((partition, rows) -> copy.confirm(place, partition, rows, hasLanded));
        }
    }

    /** The target may come back without its last writes, so each partition goes back to the position that it then has. */
    public void outage() {
        feeds.all()
                .forEach(feed -> Optional.ofNullable(copies.get(feed.topic))
                        .ifPresent(copy -> copy.forget(feed.cursors.keySet())));
        copies.keySet().forEach(sweeper::cancel);
        pace.restart();
    }

    /** Saves the positions of those with nothing unfinished, so that their next owners need not repeat the last seconds. */
    public void close(Collection<TopicPartition> partitions, Set<TopicPartition> unfinished) {
        long deadline = worker.millis() + FAREWELL_MILLIS;
        for (TopicPartition partition : partitions) {
            TopicCopy copy = copies.get(partition.topic());
            if (copy == null) {
                continue;
            }
            try {
                if (worker.millis() < deadline && !unfinished.contains(partition)) {
                    copy.leave(partition.partition());
                }
            } catch (TargetUnavailableException | TableBlockedException e) {
                LOG.info("The last seconds of {} will be read again. {}", partition, e.getMessage());
                outage();
                deadline = Long.MIN_VALUE;
            }
            copy.forget(List.of(partition.partition()));
            if (partition.partition() == 0) {
                sweeper.cancel(partition.topic());
            }
        }
        partitions.forEach(opened::remove);
        partitions.forEach(uncommitted::remove);
    }

    /** Drops what it knew of the topics that the task no longer has. */
    public void prune() {
        copies.keySet().removeIf(topic -> feeds.feed(topic) == null);
    }

    public void stop() {
        sweeper.close();
        store.close();
    }
}
