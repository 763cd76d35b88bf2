package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task knows of the target's copy of one topic. It follows the topic's {@link ReplayRecord}, and starts the next. */
final class TopicCopy {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCopy.class);

    final TopicRecords state;
    private final AssignedTopic assigned;
    private final SinkSettings settings;
    private final PlaceTracker places;
    private final SinkMetrics metrics;
    private final Map<Integer, PositionKeeper> positions = new HashMap<>();
    private @Nullable ReplayRecord replay;
    private @Nullable String unreplayed;
    private long retention;

    TopicCopy(AssignedTopic assigned, TargetStore store, String cluster, SinkSettings settings, SinkMetrics metrics) {
        this.assigned = assigned;
        this.state = TopicRecords.of(store, cluster, settings.connector(), assigned.topic);
        this.settings = settings;
        this.places = new PlaceTracker(state, settings);
        this.metrics = metrics;
    }

    /** Null until the next check, if the record is not known. */
    @Nullable
    ReplayRecord replay() {
        return replay;
    }

    void follow(@Nullable ReplayRecord current) {
        replay = current;
        if (current != null) {
            assigned.replaying(current.done() ? "" : current.reason());
            assigned.unswept(current.done() && !current.stale().isEmpty() ? whyUnswept(current.stale()) : "");
        }
    }

    private String whyUnswept(Set<String> stale) {
        return "There are rows in " + String.join(" and ", stale)
                + " that the source may have deleted. They are not removed, because the transform "
                + settings.unknownTransform().orElse("")
                + " may keep them on purpose. Empty the table, and the sink fills it again. To keep such rows, set "
                + SinkSettings.TRUNCATE + " to false.";
    }

    /** Whether the partition's records may be written. */
    boolean isReady(int partition) {
        return replay != null && positions.containsKey(partition);
    }

    /** Whether the target holds every event before the partition's cursor, and no row that those have deleted. */
    boolean isSound(int partition, long now) {
        PositionKeeper keeper = positions.get(partition);
        return replay != null
                && replay.done()
                && keeper != null
                && !(places.sweeps && keeper.mayHaveMissed(retention, now));
    }

    boolean isSettled() {
        return replay != null && replay.done() && positions.keySet().containsAll(assigned.cursors.keySet());
    }

    List<String> keys() {
        return Stream.concat(
                        Stream.of(state.key()),
                        assigned.cursors.keySet().stream().map(state::positionKey))
                .toList();
    }

    /**
     * Nothing may be under way.
     *
     * @param records under {@link #keys}, read before the facts
     * @param uncommitted partitions that are new to the task, and have no offset in Kafka
     */
    void check(Map<String, String> records, TopicFacts facts, Set<TopicPartition> uncommitted, long slack, long now) {
        String text = records.get(state.key());
        ReplayRecord held = TopicRecords.parse(text, ReplayRecord.class);
        String reason = held == null ? ReplayReasons.NO_RECORD : whyReplay(held, records, facts, uncommitted);
        if (reason != null) {
            assigned.healingFailure("");
            held = start(text, held, reason, facts);
        }
        unreplayed = null;
        follow(held);
        if (held == null) {
            return;
        }
        retention = facts.deleteRetention().toMillis();
        String wait = ReplayReasons.whyUnfinished(held, facts);
        if (wait != null && !held.done()) {
            assigned.replaying(held.reason() + " " + wait);
        }
        for (PartitionCursor cursor : assigned.cursors.values()) {
            int partition = cursor.partition.partition();
            Span span = facts.spans().get(partition);
            String stored = records.get(state.positionKey(partition));
            PositionKeeper keeper = positions.remove(partition);
            if (keeper == null || !keeper.matches(held.id(), stored)) {
                keeper = span == null ? null : new PositionKeeper(state, cursor, held, stored, span, retention, now);
            }
            if (keeper != null) {
                positions.put(partition, keeper);
                if (span != null) {
                    keeper.observe(span.end(), wait == null ? held.round() : -1, retention, slack, now);
                }
            }
        }
        for (PartitionCursor cursor : assigned.cursors.values()) {
            cursor.here().ifPresent(offset -> save(cursor.partition.partition(), offset));
        }
    }

    private @Nullable String whyReplay(
            ReplayRecord held, Map<String, String> records, TopicFacts facts, Set<TopicPartition> uncommitted) {
        String reason = ReplayReasons.ofTopic(held, facts, settings);
        if (reason != null) {
            return reason;
        }
        for (TopicPartition partition : assigned.partitions()) {
            PositionRecord stored =
                    TopicRecords.parse(records.get(state.positionKey(partition.partition())), PositionRecord.class);
            reason = ReplayReasons.ofPosition(
                    held,
                    stored,
                    facts.spans().get(partition.partition()),
                    places.sweeps,
                    uncommitted.contains(partition));
            if (reason != null) {
                return reason;
            }
        }
        // If the place is on record by now, the rows that were seen in it are another task's.
        if (unreplayed != null && held.done() && !held.places().containsKey(unreplayed)) {
            return "The target may have rows from before.";
        }
        try {
            Optional<String> replaced = places.replaced(held);
            assigned.healingFailure("");
            return replaced.map(place -> place + " is not as the sink left it.").orElse(null);
        } catch (TableBlockedException e) {
            assigned.healingFailure(String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Null if another task was first. */
    private @Nullable ReplayRecord start(
            @Nullable String text, @Nullable ReplayRecord last, String reason, TopicFacts facts) {
        ReplayRecord next = ReplayRecord.begin(
                settings.connector(),
                assigned.topic,
                reason,
                facts.id(),
                facts.partitions(),
                settings.selectionHash(),
                last);
        // Under other settings the rows may go elsewhere, and the old places are left as they are.
        if (last != null && last.selection().equals(settings.selectionHash())) {
            for (String place : last.places().keySet()) {
                next = places.add(next, place);
            }
        }
        if (unreplayed != null) {
            next = places.add(next, unreplayed);
        }
        next = next.after(last);
        if (!state.store().replace(state.key(), text, TopicRecords.format(next))) {
            return null;
        }
        LOG.info("Reading {} from its start. {}", assigned.topic, reason);
        metrics.replays.incrementAndGet();
        return next;
    }

    /** Comes before a write. False if that must wait for the next check. */
    boolean claim(List<SinkEvent> events) {
        String place = state.store().placeOf(events);
        ReplayRecord current = replay;
        if (place != null && current != null) {
            places.noteSource(current, place, events.get(events.size() - 1));
        }
        if (place != null && current != null && !current.places().containsKey(place)) {
            follow(state.update(current.id(), held -> {
                ReplayRecord added = held.places().containsKey(place) ? held : places.add(held, place);
                // Only a replay from the start can confirm the rows that it has.
                unreplayed = held.done() && !added.stale().equals(held.stale()) ? place : null;
                return unreplayed == null ? added : held;
            }));
            if (unreplayed != null) {
                follow(null);
            }
        }
        return place == null || replay != null;
    }

    boolean creates(List<SinkEvent> events) {
        String place = state.store().placeOf(events);
        return replay != null && place != null && replay.awaits(place);
    }

    void confirm(List<SinkEvent> events, boolean hasLanded) {
        String place = state.store().placeOf(events);
        if (place != null && (replay == null || replay.sweeps(place) || replay.awaits(place))) {
            events.stream()
                    .filter(event -> !event.isDelete())
                    .collect(Collectors.groupingBy(event -> event.record().originalKafkaPartition()))
                    .forEach((partition, rows) -> confirm(place, partition, rows, hasLanded));
        }
    }

    private void confirm(String place, int partition, List<SinkEvent> rows, boolean hasLanded) {
        ReplayRecord current = replay;
        PositionKeeper keeper = positions.get(partition);
        if (current == null || keeper == null) {
            // What was written is not confirmed, so the partition must go back to its stored position.
            positions.remove(partition);
            return;
        }
        if (current.sweeps(place)) {
            keeper.confirmations.add(place, places.addresses(place, rows));
        }
        if (current.awaits(place)) {
            follow(places.arrive(current, place, hasLanded));
        }
    }

    private void save(int partition, long offset) {
        PositionKeeper keeper = positions.get(partition);
        if (replay != null && keeper != null && !keeper.save(replay, offset, retention)) {
            positions.remove(partition);
        }
    }

    /** By the offset that Connect has just committed: a task that fails may have polled more than it has written. */
    void leave(int partition, boolean saves) {
        PartitionCursor cursor = assigned.cursors.get(partition);
        if (cursor != null && saves) {
            save(partition, cursor.committed());
        }
        positions.remove(partition);
    }

    /** The next check takes each partition back to its stored position. */
    void forgetPositions() {
        positions.clear();
    }
}
