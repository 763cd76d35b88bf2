package io.tailrace.sink.common.state;

import io.tailrace.sink.common.rows.Hashes;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The record of who writes to one place. A replay confirms only its own topic's rows, so a place that also takes other rows
 * is not swept.
 *
 * @param topics the keys of their {@link TopicRecords}s
 */
public record PlaceWriters(Set<String> topics) {
    /** A connector's records outlast it. One that has been silent for this long is taken to be deleted. */
    private static final Duration SILENCE = Duration.ofDays(7);

    public static void join(TopicRecords state, String place) {
        while (true) {
            String text = state.text(keyOf(place));
            Set<String> topics = new TreeSet<>(of(text));
            if (!topics.add(state.key())
                    || state.store().replace(keyOf(place), text, TopicRecords.format(new PlaceWriters(topics)))) {
                return;
            }
        }
    }

    /** Another connector or topic whose rows are not this replay's. A silent one loses its record, and replays if it returns. */
    public static Optional<ReplayRecord> other(TopicRecords state, ReplayRecord own, String place, long now) {
        for (String key : of(state.text(keyOf(place)))) {
            TopicRecords theirs = new TopicRecords(state.store(), key);
            ReplayRecord other = key.equals(state.key()) ? null : theirs.replay();
            if (other == null
                    || !other.places().containsKey(place)
                    || (other.topicId().equals(own.topicId())
                            && other.selection().equals(own.selection()))) {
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

    private static Set<String> of(@Nullable String text) {
        PlaceWriters writers = TopicRecords.parse(text, PlaceWriters.class);
        return writers == null ? Set.of() : writers.topics();
    }

    private static String keyOf(String place) {
        return "place:" + Hashes.name(place);
    }
}
