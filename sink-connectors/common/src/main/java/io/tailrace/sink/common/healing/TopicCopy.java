package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task knows of the target's copy of one topic. It follows the topic's {@link ReplayRecord}, and starts the next. */
final class TopicCopy {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCopy.class);

    final TopicRecords ledger;
    private final AssignedTopic feed;
    private final SinkSettings settings;
    private final PlaceTracker places;
    private final SinkMetrics metrics;
    private final Map<Integer, PositionKeeper> bookmarks = new HashMap<>();
    private @Nullable ReplayRecord replay;
    private @Nullable String demand;
    private long retention;

    TopicCopy(AssignedTopic feed, TopicRecords ledger, SinkSettings settings, SinkMetrics metrics) {
        this.feed = feed;
        this.ledger = ledger;
        this.settings = settings;
        this.places = new PlaceTracker(ledger, settings);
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
            feed.replaying(current.done() ? "" : current.reason());
            feed.unswept(
                    !current.done() || current.stale().isEmpty()
                            ? ""
                            : "There are rows in " + String.join(" and ", current.stale())
                                    + " that the source may have deleted. They are not removed, because the transform "
                                    + settings.unknownTransform().orElse("")
                                    + " may keep them on purpose. Empty the table, and the sink fills it again. To keep such rows, set "
                                    + SinkSettings.TRUNCATE + " to false.");
        }
    }

    /** Whether the partition's records may be written. */
    boolean isReady(int partition) {
        return replay != null && bookmarks.containsKey(partition);
    }

    List<String> keys() {
        return Stream.concat(
                        Stream.of(ledger.key()), feed.cursors.keySet().stream().map(ledger::positionKey))
                .toList();
    }

    /**
     * Nothing may be under way.
     *
     * @param records under {@link #keys}, read before the facts
     * @param uncommitted partitions that are new to the task, and have no offset in Kafka
     */
    void check(Map<String, String> records, TopicFacts facts, Set<TopicPartition> uncommitted, long slack, long now) {
        String text = records.get(ledger.key());
        ReplayRecord held = TopicRecords.parse(text, ReplayRecord.class);
        String reason =
                held == null ? "The target has no record of this topic." : whyReplay(held, records, facts, uncommitted);
        if (reason != null) {
            feed.trouble("");
            held = start(text, held, reason, facts);
        }
        demand = null;
        follow(held);
        if (held == null) {
            return;
        }
        retention = facts.deleteRetention().toMillis();
        // Only a sweep has to wait for the topic to be whole.
        boolean isWhole = held.stale().isEmpty()
                || facts.content() == Content.WHOLE
                || (facts.content() == Content.UNKNOWN && !held.remade());
        if (!isWhole && !held.done()) {
            feed.replaying(held.reason()
                    + (facts.content() == Content.PARTIAL
                            ? " Rows that it lacks are removed once the reconciler has filled it, if it is compacted."
                            : " To tell when the topic is whole, the sink needs DescribeConfigs on it."));
        }
        for (PartitionCursor cursor : feed.cursors.values()) {
            int partition = cursor.partition.partition();
            Span span = facts.spans().get(partition);
            String stored = records.get(ledger.positionKey(partition));
            PositionKeeper bookmark = bookmarks.remove(partition);
            if (bookmark == null || !bookmark.matches(held.id(), stored)) {
                bookmark = span == null ? null : new PositionKeeper(ledger, cursor, held, stored, span, retention, now);
            }
            if (bookmark != null) {
                bookmarks.put(partition, bookmark);
                if (span != null) {
                    bookmark.observe(span.end(), isWhole ? held.round() : -1, retention, slack, now);
                }
            }
        }
        for (PartitionCursor cursor : feed.cursors.values()) {
            cursor.here().ifPresent(offset -> save(cursor.partition.partition(), offset));
        }
    }

    private @Nullable String whyReplay(
            ReplayRecord held, Map<String, String> records, TopicFacts facts, Set<TopicPartition> uncommitted) {
        String reason = ReplayReasons.aboutTopic(held, facts, settings);
        for (PartitionCursor cursor : feed.cursors.values()) {
            int partition = cursor.partition.partition();
            PositionRecord stored =
                    TopicRecords.parse(records.get(ledger.positionKey(partition)), PositionRecord.class);
            reason = reason != null
                    ? reason
                    : ReplayReasons.aboutPosition(
                            held,
                            stored,
                            facts.spans().get(partition),
                            uncommitted.contains(cursor.partition),
                            places.areSwept());
        }
        if (reason != null) {
            return reason;
        }
        // If the place is on record by now, the rows that were seen in it are another task's.
        if (demand != null && held.done() && !held.places().containsKey(demand)) {
            return "The target may have rows from before.";
        }
        try {
            Optional<String> replaced = places.replaced(held);
            feed.trouble("");
            return replaced.map(place -> place + " is not as the sink left it.").orElse(null);
        } catch (TableBlockedException e) {
            feed.trouble(String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Null if another task was first. */
    private @Nullable ReplayRecord start(
            @Nullable String text, @Nullable ReplayRecord last, String reason, TopicFacts facts) {
        boolean isRemade = last != null && (last.remade() || !last.topicId().equals(facts.id()));
        ReplayRecord next = new ReplayRecord(
                settings.connector(),
                feed.topic,
                UUID.randomUUID().toString(),
                reason,
                facts.id(),
                facts.partitions(),
                settings.selectionHash(),
                isRemade,
                Map.of(),
                Set.of(),
                0,
                false);
        // Under other settings the rows may go elsewhere, and the old places are left as they are.
        if (last != null && last.selection().equals(settings.selectionHash())) {
            for (String place : last.places().keySet()) {
                next = places.add(next, place);
            }
        }
        if (demand != null) {
            next = places.add(next, demand);
        }
        if (!ledger.store().replace(ledger.key(), text, TopicRecords.format(next))) {
            return null;
        }
        LOG.info("Reading {} from its start. {}", feed.topic, reason);
        metrics.replayed();
        return next;
    }

    /** Comes before a write to the place. False if that must wait for the next check. */
    boolean claim(String place) {
        ReplayRecord current = replay;
        if (current != null && !current.places().containsKey(place)) {
            follow(ledger.update(current.id(), held -> {
                ReplayRecord added = held.places().containsKey(place) ? held : places.add(held, place);
                // Only a replay from the start can confirm the rows that it has.
                demand = held.done() && !added.stale().equals(held.stale()) ? place : null;
                return demand == null ? added : held;
            }));
            if (demand != null) {
                follow(null);
            }
        }
        return replay != null;
    }

    /** Whether {@link #confirm} has anything to do. */
    boolean awaits(String place) {
        return replay == null || replay.sweeps(place) || PlaceTracker.isAwaited(replay, place);
    }

    /**
     * Comes after a write to the place.
     *
     * @param rows the events of one partition that are no deletes
     */
    void confirm(String place, int partition, List<SinkEvent> rows, boolean hasLanded) {
        ReplayRecord current = replay;
        PositionKeeper bookmark = bookmarks.get(partition);
        if (current == null || bookmark == null) {
            // What was written is not confirmed, so the partition must go back to its stored position.
            bookmarks.remove(partition);
            return;
        }
        if (current.sweeps(place)) {
            bookmark.confirmations.add(place, places.addresses(place, rows));
        }
        if (PlaceTracker.isAwaited(current, place)) {
            follow(places.arrive(current, place, hasLanded));
        }
    }

    private void save(int partition, long offset) {
        PositionKeeper bookmark = bookmarks.get(partition);
        if (replay != null && bookmark != null && !bookmark.save(replay, offset, retention)) {
            bookmarks.remove(partition);
        }
    }

    /** By the offset that Connect has just committed: a task that fails may have polled more than it has written. */
    void leave(int partition) {
        PartitionCursor cursor = feed.cursors.get(partition);
        if (cursor != null) {
            save(partition, cursor.committed());
        }
    }

    /** Their next check takes them back to their stored positions. */
    void forget(Collection<Integer> partitions) {
        partitions.forEach(bookmarks::remove);
    }
}
