package io.tailrace.sink.common.state;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A topic's record in the target: its last reading from the start, and what that was good for. Tasks agree through it.
 *
 * @param id is new with each replay. A position under another id counts for nothing.
 * @param selection a hash of the settings that shape the rows
 * @param remade whether the topic has been made again, and is not yet known to be whole
 * @param intact whether the places still hold what the last finished replay and the events since had put there
 * @param places where its rows go, each with its incarnation, or an empty text until the place is there
 * @param stale the places that held rows when it began, and are swept; once it is done, those that keep unconfirmed rows
 * @param round each partition answers a new one by reading to an end that it has asked for since
 * @param done whether every partition has reached its end, and the sweep is over
 */
public record ReplayRecord(
        String connector,
        String topic,
        String id,
        String reason,
        String topicId,
        int partitions,
        String selection,
        boolean remade,
        boolean intact,
        Map<String, String> places,
        Set<String> stale,
        int round,
        boolean done) {
    /** A new replay, with no place yet. */
    public static ReplayRecord begin(
            String connector,
            String topic,
            String reason,
            String topicId,
            int partitions,
            String selection,
            @Nullable ReplayRecord last) {
        boolean isRemade = last != null && (last.remade || !last.topicId.equals(topicId));
        return new ReplayRecord(
                connector,
                topic,
                UUID.randomUUID().toString(),
                reason,
                topicId,
                partitions,
                selection,
                isRemade,
                false,
                Map.of(),
                Set.of(),
                0,
                false);
    }

    /** @param incarnation null if the place is not there */
    public ReplayRecord withPlace(String place, @Nullable String incarnation, boolean isStale) {
        Map<String, String> morePlaces = new TreeMap<>(places);
        morePlaces.put(place, incarnation == null ? "" : incarnation);
        Set<String> moreStale = new TreeSet<>(stale);
        if (isStale) {
            moreStale.add(place);
        }
        return with(morePlaces, moreStale, round, done);
    }

    /** For a replay that is about to begin. */
    public ReplayRecord after(@Nullable ReplayRecord last) {
        boolean isIntact = last != null
                && (last.done || last.intact)
                && last.selection.equals(selection)
                && last.places.equals(places);
        return new ReplayRecord(
                connector,
                topic,
                id,
                reason,
                topicId,
                partitions,
                selection,
                remade,
                isIntact,
                places,
                stale,
                round,
                done);
    }

    public ReplayRecord nextRound() {
        return with(places, stale, round + 1, done);
    }

    public ReplayRecord finished(Set<String> unswept) {
        return with(places, unswept, round, true);
    }

    private ReplayRecord with(Map<String, String> places, Set<String> stale, int round, boolean done) {
        boolean isRemade = remade && !done;
        return new ReplayRecord(
                connector,
                topic,
                id,
                reason,
                topicId,
                partitions,
                selection,
                isRemade,
                intact,
                places,
                stale,
                round,
                done);
    }

    /** Whether the place was not there, and no write is known to have made it. */
    public boolean awaits(String place) {
        return "".equals(places.get(place));
    }

    public boolean sweeps(String place) {
        return !done && stale.contains(place);
    }
}
