package io.tailrace.verifier.compare;

import io.tailrace.events.RowImage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The states that one row has had in its row topic since some event. Once a sink's watermark has passed that event, the sink
 * must hold one of them.
 */
final class EventTrail {
    private final List<Optional<RowImage>> states = new ArrayList<>();
    private final long room;
    private long bytes;

    /** @param room in bytes (Bounded) */
    EventTrail(long room) {
        this.room = room;
    }

    /** @param row null for a delete */
    void add(@Nullable RowImage row) {

        if (bytes > room) {
            // Only the latest is still of use, for the next start.
            states.clear();
        }
        bytes += row == null ? 0 : RecentStates.size(row);
        states.add(Optional.ofNullable(row));
    }

    /** Starts again at the latest event. Returns whether there has been one. */
    boolean restart() {
        states.subList(0, Math.max(0, states.size() - 1)).clear();
        bytes = 0;
        return !states.isEmpty();
    }

    /** Oldest first; none if they were too many to keep. */
    List<Optional<RowImage>> states() {
        return bytes > room ? List.of() : List.copyOf(states);
    }
}
