package io.tailrace.verifier.compare;

import io.tailrace.events.RowImage;
import io.tailrace.verifier.result.Difference;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One row that seemed wrong, and all that has been seen of it since: in the source at each look, and in the row topic
 * between looks. Between any two looks, the pipeline has delivered what was written before the first.
 */
final class SuspectRow {
    /** The looks after which a row that keeps changing is judged by the columns that do not. */
    static final int LOOKS = 4;

    /** @param columns a checksum of each value, so that large rows take no room; null if there is no row */
    private record Checksums(@Nullable Map<String, Long> columns) {
        static Checksums of(@Nullable RowImage row) {
            if (row == null) {
                return new Checksums(null);
            }
            Map<String, Long> columns = new HashMap<>();
            row.values().forEach((column, value) -> {
                CRC32C checksum = new CRC32C();
                checksum.update(value.array());
                columns.put(column, checksum.getValue());
            });
            return new Checksums(columns);
        }
    }

    private final RowImage key;
    private final Set<String> movingColumns = new HashSet<>();
    private @Nullable Checksums inSource;
    private @Nullable Checksums inEvents;
    private @Nullable Checksums repeated;
    private boolean appearsAndDisappears;
    private boolean hasChanged;
    private boolean hadEventDuringLook;
    private int looks;
    private @Nullable EventTrail trail;

    SuspectRow(RowImage key) {
        this.key = key;
    }

    RowImage key() {
        return key;
    }

    /** Starts the time that the next judgement is about. An event during a look may lie on either side of it. */
    void beginWait() {
        hasChanged = hadEventDuringLook;
    }

    /** The events before this look must have been seen already. */
    void seenInSource(@Nullable RowImage row) {
        Checksums checksums = Checksums.of(row);
        hasChanged |= inSource != null && !inSource.equals(checksums);
        inSource = compare(inSource, checksums);
        hadEventDuringLook = false;
        looks++;
    }

    /** From here on the trail gets the row's events; null for none. */
    void follow(@Nullable EventTrail next) {
        trail = next;
    }

    void seenInEvent(@Nullable RowImage after) {
        if (trail != null) {
            trail.add(after);
        }
        hasChanged = true;
        hadEventDuringLook = true;
        inEvents = compare(inEvents, Checksums.of(after));
        repeated = inEvents;
    }

    /** The reconciler has said what it holds, and changed nothing. */
    void seenRepeated(@Nullable RowImage row) {
        repeated = Checksums.of(row);
    }

    private Checksums compare(@Nullable Checksums earlier, Checksums later) {
        Map<String, Long> before = earlier == null ? later.columns() : earlier.columns();
        Map<String, Long> after = later.columns();
        if (before != null && after != null) {
            Stream.concat(before.keySet().stream(), after.keySet().stream())
                    .filter(column -> !Objects.equals(before.get(column), after.get(column)))
                    .forEach(movingColumns::add);
        }
        appearsAndDisappears |= (before == null) != (after == null);
        return later;
    }

    /** Whether another look may tell more than the last. */
    boolean isWorthAnotherLook() {
        return looks < 2 || (hasChanged && looks < LOOKS);
    }

    /**
     * The part of a difference at the last look that no write in flight explains.
     *
     * @param isSelective whether any change may take the row into the sink, or out of it
     */
    Optional<Difference> certainPartOf(Difference difference, boolean isSelective) {
        // With no event at all, the source's changes are not reaching the sink.
        if (!hasChanged || inEvents == null) {
            return Optional.of(difference);
        }
        List<String> steady = difference.columns().stream()
                .filter(column -> !movingColumns.contains(column))
                .toList();
        return appearsAndDisappears || (difference.kind() == Difference.Kind.DIFFERENT ? steady.isEmpty() : isSelective)
                ? Optional.empty()
                : Optional.of(new Difference(difference.kind(), steady, difference.note()));
    }

    boolean wasRepeated() {
        return repeated != null;
    }

    /** Whether the reconciler has the row wrong itself, so that saying it again cannot help. */
    boolean isWrongInReconciler() {
        return repeated != null && !repeated.equals(inSource);
    }
}
