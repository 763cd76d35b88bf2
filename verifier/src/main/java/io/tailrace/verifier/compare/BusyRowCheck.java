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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Judges rows that keep changing. One is equal once the sink is seen to hold a whole state that the source had a moment before.
 * It is wrong if the sink's watermark has passed one of its events, and the sink holds neither that state nor a later one.
 */
record BusyRowCheck(
        SourceRows source, SinkEvents form, PipelineWaiter pipeline, RowTopicWatch watch, SinkComparison check) {
    private static final long ROOM_BYTES = 4 << 20;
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
        Map<RowImage, Difference> wrong = new HashMap<>();
        for (SuspectRow row : rows) {
            EventTrail trail = new EventTrail(ROOM_BYTES / rows.size());
            open.put(row.key(), new RecentStates(ROOM_BYTES / rows.size()));
            trails.put(row.key(), trail);
            row.follow(trail);
        }
        Deadline deadline = pipeline.deadline();
        while (!open.isEmpty() && check.isOpen() && !deadline.hasPassed()) {
            Deadline turn = Deadline.after(PROOF_TURN);
            while (!open.isEmpty() && check.isOpen() && !turn.hasPassed()) {
                source.batches(List.copyOf(open.keySet())).forEach(batch -> prove(batch, open));
            }
            trails.keySet().retainAll(open.keySet());
            wrong.putAll(refute(trails));
            open.keySet().removeAll(wrong.keySet());
        }
        rows.forEach(row -> row.follow(null));
        return new Verdicts(wrong, open.keySet());
    }

    private void prove(List<RowImage> keys, Map<RowImage, RecentStates> open) {
        List<Optional<RowImage>> found = source.lookUp(keys);
        List<RowImage> owners = new ArrayList<>();
        List<SinkEvent> wanted = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            RowImage key = keys.get(i);
            RecentStates states = requireNonNull(open.get(key));
            states.add(found.get(i).orElse(null));
            states.present().forEach(state -> wanted.add(form.present(state)));
            if (states.isAbsent()) {
                wanted.add(form.absent(key));
            }
            owners.addAll(Collections.nCopies(wanted.size() - owners.size(), key));
        }
        check.read(reader -> {
            List<RowComparison> held = reader.compare(wanted);
            for (int i = 0; i < held.size(); i++) {
                if (Difference.between(wanted.get(i), held.get(i)) == null) {
                    open.remove(owners.get(i));
                }
            }
        });
    }

    private Map<RowImage, Difference> refute(Map<RowImage, EventTrail> trails) {
        watch.catchUp();
        Map<RowImage, EventTrail> begun = new HashMap<>(trails);
        begun.values().removeIf(trail -> !trail.restart());
        if (begun.isEmpty() || !pipeline.awaitDelivery(List.of(check.sink())).isEmpty()) {
            return Map.of();
        }
        Map<RowImage, Difference> wrong = new HashMap<>();
        begun.forEach((key, trail) ->
                differenceFromAll(key, trail).ifPresent(difference -> wrong.put(key, difference.orNote(NEVER_HELD))));
        return wrong;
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
                    .map(state -> state.map(form::present).orElseGet(() -> form.absent(key)))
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
