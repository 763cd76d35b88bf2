package io.tailrace.verifier.compare;

import io.tailrace.events.RowImage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The last few states that one row had in the source. Large rows get fewer (Bounded). */
final class RecentStates {
    private static final int MOST = 256;
    private static final int BYTES_FOR_A_VALUE = 100;

    private final Deque<RowImage> states = new ArrayDeque<>();
    private final long room;
    private long bytes;
    private boolean isAbsent;

    /** @param room in bytes. The latest state is kept whatever its size */
    RecentStates(long room) {
        this.room = room;
    }

    void add(@Nullable RowImage row) {
        isAbsent = row == null;
        if (row == null || states.contains(row)) {
            return;
        }
        states.addLast(row);
        bytes += size(row);
        while (states.size() > MOST || (bytes > room && states.size() > 1)) {
            bytes -= size(states.removeFirst());
        }
    }

    List<RowImage> present() {
        return List.copyOf(states);
    }

    /** Only the latest look counts for that, or a sink that never took the row would match a past absence. */
    boolean isAbsent() {
        return isAbsent;
    }

    /** @param state of this row; empty for none */
    boolean has(Optional<RowImage> state) {
        return state.map(row -> states.stream().anyMatch(own -> own.values().equals(row.values())))
                .orElse(isAbsent);
    }

    static long size(RowImage row) {
        return row.values().values().stream()
                .mapToLong(value -> value.array().length + BYTES_FOR_A_VALUE)
                .reduce(BYTES_FOR_A_VALUE, Long::sum);
    }
}
