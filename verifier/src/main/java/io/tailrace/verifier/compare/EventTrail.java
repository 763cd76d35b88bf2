package io.tailrace.verifier.compare;

import io.tailrace.events.RowImage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The states that one row has had in its row topic since some event. Once a sink's watermark has passed that event, the sink
 * must hold one of them.
 */
final class EventTrail {
    private final Deque<Optional<RowImage>> states = new ArrayDeque<>();
    private final long room;
    private long bytes;
    private boolean isWhole = true;

    /** @param room in bytes (Bounded). The latest state is kept whatever its size */
    EventTrail(long room) {
        this.room = room;
    }

    /** @param row null for a delete */
    void add(@Nullable RowImage row) {
        states.addLast(Optional.ofNullable(row));
        bytes += size(states.getLast());
        while (bytes > room && states.size() > 1) {
            bytes -= size(states.removeFirst());
            isWhole = false;
        }
    }

    /** Starts again at the latest event. Returns whether there has been one. */
    boolean restart() {
        while (states.size() > 1) {
            bytes -= size(states.removeFirst());
        }
        isWhole = true;
        return !states.isEmpty();
    }

    /** Oldest first; none if they were too many to keep. */
    List<Optional<RowImage>> states() {
        return isWhole ? latest() : List.of();
    }

    /** As many as there is room for, oldest first. */
    List<Optional<RowImage>> latest() {
        return List.copyOf(states);
    }

    private static long size(Optional<RowImage> state) {
        return state.map(RecentStates::size).orElse(0L);
    }
}
