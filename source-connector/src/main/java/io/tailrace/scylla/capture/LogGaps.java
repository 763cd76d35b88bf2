package io.tailrace.scylla.capture;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaConnection;
import io.tailrace.scylla.offsets.GapMarks;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notices when one table may have changed in a way that reading on in its log would not bring. A resync is the fix. */
final class LogGaps {
    private CdcTable.@Nullable Ready last;
    /** As they were after the latest ALTER. They are read after the definition, so the last ones seen may be ahead of it. */
    private Map<String, ByteString> options = Map.of();

    /**
     * Why a resync is needed, if it is. It must be shown the table each time that is read.
     *
     * @param isAtRest whether all tasks have finished their snapshots. Causes that can go on for long wait for that, or no
     *     snapshot would ever end.
     */
    Optional<String> find(List<SliceCheckpoint> slices, CdcTable.Ready ready, boolean isAtRest, long now) {
        Optional<String> gap = slices.stream()
                .flatMap(slice -> Stream.ofNullable(cause(slice, ready, isAtRest, now)))
                .findFirst();
        if (last == null || last.table().definedAt() != ready.table().definedAt()) {
            options = ready.options();
        }
        last = ready;
        return gap;
    }

    private @Nullable String cause(SliceCheckpoint slice, CdcTable.Ready ready, boolean isAtRest, long now) {
        GapMarks marks = slice.marks();
        if (slice.hasLostWrites(ready, now)) {
            return "writes may have left its log unread";
        }
        if (ready.truncatedAt() > marks.truncatedAt()) {
            return "it or its log was truncated";
        }
        if (ready.table().definedAt() > marks.alteredAt() && !isAlterationExplained(ready)) {
            return "it was altered, and its CDC may have been off meanwhile";
        }
        if (last != null && !last.starts().containsAll(ready.starts().headSet(slice.settled()))) {
            return "a set of streams was announced after its time had been read";
        }
        if (isAtRest && marks.isStale()) {
            return "its log has a write that cannot be decoded, or that came late and is older than its snapshot";
        }
        if (isAtRest && ready.logTtl() != 0 && marks.swept() < now - ready.logTtl()) {
            return "late writes may have left its log before the sweep came to them";
        }
        return null;
    }

    /**
     * The schema keeps only the time of the last ALTER. Switching CDC off and on moves that and changes nothing else, so it
     * is ruled out only if the table was watched, and shows what was done to it.
     */
    private boolean isAlterationExplained(CdcTable.Ready ready) {
        if (last == null || ready.seenAt() - last.seenAt() > ScyllaConnection.TIMEOUT.toMillis()) {
            return false;
        }
        TableDefinition table = ready.table();
        return !options.equals(ready.options())
                || Stream.concat(
                                table.columns().stream().map(Column::definedAt),
                                table.dropped().stream().map(DroppedColumn::definedAt))
                        .anyMatch(time -> time >= table.definedAt());
    }
}
