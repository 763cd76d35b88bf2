package io.tailrace.sink.common.healing;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.state.PlaceWriters;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Keeps the list of the places that a topic's rows go to, and notices when one is not as it was left. */
final class PlaceTracker {

    private final TopicRecords state;
    final boolean sweeps;
    private final Map<String, String> sources = new HashMap<>();

    PlaceTracker(TopicRecords state, SinkSettings settings) {
        this.state = state;
        this.sweeps = !settings.keepsRows() && state.store().isMirror();
    }

    /** The replay with the place as it is now. This comes before any of the replay's rows is written there. */
    ReplayRecord add(ReplayRecord replay, String place) {
        PlaceWriters.join(state, place, null);
        String incarnation = state.store().incarnation(place);
        return replay.withPlace(
                place,
                incarnation,
                incarnation != null && sweeps && state.store().mayHoldRows(place));
    }

    /** Notes which Cassandra table the place gets its rows from, once in each replay. */
    void noteSource(ReplayRecord replay, String place, SinkEvent event) {
        Schema schema = event.isDelete() ? event.key().schema() : event.record().valueSchema();
        String tableId = SchemaParameters.get(schema, CqlParameters.TABLE_ID);
        if (sweeps && tableId != null && !(replay.id() + tableId).equals(sources.get(place))) {
            PlaceWriters.join(state, place, tableId);
            sources.put(place, replay.id() + tableId);
        }
    }

    /** A key that the target cannot hold has none. */
    List<String> addresses(String place, List<SinkEvent> rows) {
        try {
            return state.store().addresses(place, rows);
        } catch (RejectedRowException e) {
            return rows.size() == 1
                    ? List.of()
                    : rows.stream()
                            .flatMap(row -> addresses(place, List.of(row)).stream())
                            .toList();
        }
    }

    /**
     * Records the first incarnation of a place that was not there. Null if the topic has gone on to another replay.
     *
     * @param hasRows whether rows have landed there. If it is gone again, it is recorded as what it can never be.
     */
    @Nullable
    ReplayRecord arrive(ReplayRecord replay, String place, boolean hasRows) {
        String found = state.store().incarnation(place);
        if (found == null && !hasRows) {
            return replay;
        }
        String incarnation = found != null ? found : "lost " + replay.id();
        return state.update(replay.id(), held -> held.awaits(place) ? held.withPlace(place, incarnation, false) : held);
    }

    /** The first that is not the one that the replay wrote to. */
    Optional<String> replaced(ReplayRecord replay) {
        return replay.places().keySet().stream()
                .filter(place -> isReplaced(replay, place))
                .findFirst();
    }

    /** One that no write has made, and is there with rows, has been restored. */
    private boolean isReplaced(ReplayRecord replay, String place) {
        String found = state.store().incarnation(place);
        return replay.awaits(place)
                ? replay.done() && found != null && sweeps && state.store().mayHoldRows(place) && isStillAwaited(place)
                : !Objects.equals(found, replay.places().get(place));
    }

    /** Another task may just have made it. */
    private boolean isStillAwaited(String place) {
        ReplayRecord now = state.replay();
        return now != null && now.awaits(place);
    }
}
