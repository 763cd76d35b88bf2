package io.tailrace.sink.common.state;

import io.tailrace.sink.common.rows.Hashes;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The record of who writes to one place. A replay confirms only its own topic's rows, so a place that also takes other rows
 * is not swept.
 *
 * @param topics the keys of their {@link TopicRecords}s
 * @param tables by those keys, the id of the Cassandra table whose rows each has written, where that is known
 */
public record PlaceWriters(Set<String> topics, Map<String, String> tables) {
    /** A connector's records outlast it. One that has been silent for this long is taken to be deleted. */
    private static final Duration SILENCE = Duration.ofDays(7);

    /** @param tableId null if it is not known */
    public static void join(TopicRecords state, String place, @Nullable String tableId) {
        while (true) {
            String text = state.text(keyOf(place));
            PlaceWriters held = of(text);
            PlaceWriters joined = new PlaceWriters(new TreeSet<>(held.topics), new TreeMap<>(held.tables));
            joined.topics.add(state.key());
            if (tableId != null) {
                joined.tables.put(state.key(), tableId);
            }
            if (joined.equals(held) || state.store().replace(keyOf(place), text, TopicRecords.format(joined))) {
                return;
            }
        }
    }

    /** Another connector or topic whose rows are not this replay's. A silent one loses its record, and replays if it returns. */
    public static Optional<ReplayRecord> other(TopicRecords state, ReplayRecord own, String place, long now) {
        PlaceWriters writers = of(state.text(keyOf(place)));
        String table = writers.tables.get(state.key());
        for (String key : writers.topics) {
            TopicRecords theirs = new TopicRecords(state.store(), key);
            ReplayRecord other = key.equals(state.key()) ? null : theirs.replay();
            if (other == null
                    || !other.places().containsKey(place)
                    || (other.topicId().equals(own.topicId())
                            && other.selection().equals(own.selection()))) {
                continue;
            }
            // This connector itself, from before the pipeline moved to another Kafka.
            if (other.connector().equals(own.connector())
                    && other.topic().equals(own.topic())
                    && table != null
                    && table.equals(writers.tables.get(key))) {
                continue;
            }
            Collection<PositionRecord> positions = theirs.positions(other).values();
            if (positions.isEmpty()
                    || positions.stream().anyMatch(each -> now - each.reachedAt() < SILENCE.toMillis())) {
                return Optional.of(other);
            }
            theirs.overwrite(key, null);
        }
        return Optional.empty();
    }

    private static PlaceWriters of(@Nullable String text) {
        PlaceWriters writers = TopicRecords.parse(text, PlaceWriters.class);
        return writers == null ? new PlaceWriters(Set.of(), Map.of()) : writers;
    }

    private static String keyOf(String place) {
        return "place:" + Hashes.name(place);
    }
}
