package io.tailrace.sink.iceberg.state;

import io.tailrace.sink.common.state.TopicRecords;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot that the sink's next one follows, and the last state that the sink left on the way to it.
 *
 * @param state null if there is none
 * @param isTampered whether another engine has changed rows since
 */
public record TableHead(
        String branch,
        @Nullable Snapshot snapshot,
        @Nullable TableState state,
        boolean isTampered) {
    /** A replay is built here, while readers keep the old rows. */
    public static final String REPLAY_BRANCH = "tailrace-replay";

    private static final String WATERMARK = "tailrace.watermark";
    private static final String STATE = "tailrace.state";
    private static final String KIND = "tailrace.kind";

    /** What a snapshot of the sink's is for. */
    public enum Kind {
        FILES,
        /** It has the files of its parent, and the next of its kind takes its place. */
        PROGRESS,
        /** It ends a replay that was built on the branch. */
        REPLAYED;

        public boolean is(Snapshot snapshot) {
            return label().equals(summaryOf(snapshot).get(KIND));
        }

        private String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static TableHead of(TableMetadata table) {
        return of(table, table.ref(REPLAY_BRANCH) != null ? REPLAY_BRANCH : SnapshotRef.MAIN_BRANCH);
    }

    /** What readers see. */
    public static TableHead shown(TableMetadata table) {
        return of(table, SnapshotRef.MAIN_BRANCH);
    }

    private static TableHead of(TableMetadata table, String branch) {
        SnapshotRef ref = table.ref(branch);
        if (ref == null) {
            return new TableHead(branch, null, null, false);
        }
        Snapshot head = table.snapshot(ref.snapshotId());
        boolean isTampered = false;
        for (Snapshot each : SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)) {
            if (isOwn(each)) {
                return new TableHead(
                        branch, head, TopicRecords.parse(each.summary().get(STATE), TableState.class), isTampered);
            }
            isTampered |= !DataOperations.REPLACE.equals(each.operation());
        }
        return new TableHead(branch, head, null, isTampered);
    }

    public static boolean isOwn(Snapshot snapshot) {
        return summaryOf(snapshot).containsKey(STATE);
    }

    private static Map<String, String> summaryOf(Snapshot snapshot) {
        return Objects.requireNonNullElse(snapshot.summary(), Map.of());
    }

    public boolean isAside() {
        return branch.equals(REPLAY_BRANCH);
    }

    public static void commit(SnapshotUpdate<?> update, TableState state, Kind kind) {
        update.set(STATE, TopicRecords.format(state));
        update.set(KIND, kind.label());
        if (state.watermark() > 0) {
            update.set(WATERMARK, Instant.ofEpochMilli(state.watermark()).toString());
        }
        update.commit();
    }
}
