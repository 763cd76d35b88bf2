package io.tailrace.verifier.compare;

import static java.util.Objects.requireNonNull;

import io.tailrace.events.RowImage;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.source.SourceRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Judges rows that keep changing. One is equal once the sink is seen to hold a whole state that the source had a moment before.
 * A sink that commits at intervals is seldom caught so. It is equal too if it follows its row topic, and that has had such a state.
 * It is wrong if the sink's watermark has passed one of its events, and the sink holds neither that state nor a later one.
 */
record BusyRowCheck(
        SourceRows source, SinkEvents form, PipelineWaiter pipeline, RowTopicWatch watch, SinkComparison check) {
    private static final long ROOM_BYTES = 4 << 20;

    /** For the events of a whole commit interval. */
    private static final long INTERVAL_ROOM_BYTES = 32 << 20;

    private static final Duration PROOF_TURN = Duration.ofSeconds(2);
    private static final int ROUNDS = 20;
    private static final String NEVER_HELD =
            "It keeps changing, and the sink holds none of the states that it has had since the sink's watermark.";

    /** @param open those that could not be told in time */
    record Verdicts(Map<RowImage, Difference> wrong, Set<RowImage> open) {}

    /** The rows that are in neither part of the answer are equal. */
    Verdicts judge(List<SuspectRow> rows) {
        Map<RowImage, RecentStates> open = new LinkedHashMap<>();
        Map<RowImage, EventTrail> trails = new HashMap<>();
        Set<RowImage> rightInTopic = new HashSet<>();
        Map<RowImage, Difference> wrong = new HashMap<>();
        long trailRoom = pipeline.commitsAtIntervals(check.sink()) ? INTERVAL_ROOM_BYTES : ROOM_BYTES;
        for (SuspectRow row : rows) {
            EventTrail trail = new EventTrail(trailRoom / rows.size());
            open.put(row.key(), new RecentStates(ROOM_BYTES / rows.size()));
            trails.put(row.key(), trail);
            row.follow(trail);
        }
        Deadline deadline = pipeline.deadline(check.sink());
        while (!open.isEmpty() && check.isOpen() && !deadline.hasPassed()) {
            Deadline turn = Deadline.after(PROOF_TURN);
            while (!open.isEmpty() && check.isOpen() && !turn.hasPassed()) {
                source.batches(List.copyOf(open.keySet())).forEach(batch -> prove(batch, open));
            }
            trails.keySet().retainAll(open.keySet());
            watch.catchUp();
            trails.forEach((key, trail) -> {
                if (trail.latest().stream().anyMatch(requireNonNull(open.get(key))::has)) {
                    rightInTopic.add(key);
                }
            });
            Set<RowImage> following = follow(trails, wrong);
            open.keySet()
                    .removeIf(key -> wrong.containsKey(key) || (following.contains(key) && rightInTopic.contains(key)));
        }
        rows.forEach(row -> row.follow(null));
        return new Verdicts(wrong, open.keySet());
    }

    private void prove(List<RowImage> keys, Map<RowImage, RecentStates> open) {
        List<Optional<RowImage>> found = source.lookUp(keys);
        for (int i = 0; i < keys.size(); i++) {
            requireNonNull(open.get(keys.get(i))).add(found.get(i).orElse(null));
        }
        held(keys, key -> {
                    RecentStates states = requireNonNull(open.get(key));
                    return Stream.concat(
                            states.present().stream().map(form::present),
                            states.isAbsent() ? Stream.of(form.absent(key)) : Stream.empty());
                })
                .forEach(open::remove);
    }

    /** The keys for which the sink holds one of the states. */
    private Set<RowImage> held(List<RowImage> keys, Function<RowImage, Stream<SinkEvent>> states) {
        List<RowImage> owners = new ArrayList<>();
        List<SinkEvent> wanted = new ArrayList<>();
        for (RowImage key : keys) {
            states.apply(key).forEach(wanted::add);
            owners.addAll(Collections.nCopies(wanted.size() - owners.size(), key));
        }
        Set<RowImage> held = new HashSet<>();
        check.read(reader -> {
            List<RowComparison> found = reader.compare(wanted);
            for (int i = 0; i < found.size(); i++) {
                if (Difference.between(wanted.get(i), found.get(i)) == null) {
                    held.add(owners.get(i));
                }
            }
        });
        return held;
    }

    /** Waits for the sink. Returns the rows in which it then follows its topic, and adds to the map those in which it does not. */
    private Set<RowImage> follow(Map<RowImage, EventTrail> trails, Map<RowImage, Difference> wrong) {
        Map<RowImage, EventTrail> begun = new HashMap<>(trails);
        begun.values().removeIf(trail -> !trail.restart());
        if (begun.isEmpty() || !pipeline.awaitDelivery(List.of(check.sink())).isEmpty()) {
            return Set.of();
        }
        watch.catchUp();
        Set<RowImage> following = new HashSet<>();
        for (List<RowImage> keys : source.batches(List.copyOf(begun.keySet()))) {
            following.addAll(held(
                    keys,
                    key -> requireNonNull(begun.get(key)).latest().stream().map(state -> eventOf(key, state))));
        }
        begun.keySet().removeAll(following);
        begun.forEach((key, trail) ->
                differenceFromAll(key, trail).ifPresent(difference -> wrong.put(key, difference.orNote(NEVER_HELD))));
        return following;
    }

    private SinkEvent eventOf(RowImage key, Optional<RowImage> state) {
        return state.map(form::present).orElseGet(() -> form.absent(key));
    }

    /**
     * The sink may be ahead of the events that have been read. So it is compared with them, and then with those that came meanwhile,
     * until none came: it cannot hold a state that its topic has not had.
     */
    private Optional<Difference> differenceFromAll(RowImage key, EventTrail trail) {
        Difference last = null;
        int compared = 0;
        for (int round = 0; round < ROUNDS && check.isOpen(); round++) {
            watch.catchUp();
            List<Optional<RowImage>> states = trail.states();
            if (states.size() <= compared) {
                return Optional.ofNullable(states.isEmpty() ? null : last);
            }
            List<SinkEvent> wanted = states.subList(compared, states.size()).stream()
                    .map(state -> eventOf(key, state))
                    .toList();
            List<RowComparison> held = new ArrayList<>();
            check.read(reader -> held.addAll(reader.compare(wanted)));
            for (int i = 0; i < held.size(); i++) {
                last = Difference.between(wanted.get(i), held.get(i));
                if (last == null) {
                    return Optional.empty();
                }
            }
            compared = states.size();
        }
        return Optional.empty();
    }
}
