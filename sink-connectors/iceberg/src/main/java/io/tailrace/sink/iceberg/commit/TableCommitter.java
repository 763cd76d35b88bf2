package io.tailrace.sink.iceberg.commit;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.healing.EndChase;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.layout.TableEvolver;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.Position;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableHead.Kind;
import io.tailrace.sink.iceberg.state.TableState;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Commits one task's work to one table. <b>Exactly once:</b> a commit goes through only if the table still has the positions
 * that the task went on from. Of a zombie and its successor, whichever is second finds others, and drops its work. One thread
 * uses it at a time.
 */
public final class TableCommitter {
    /**
     * @param isStale whether the task must drop its work, and learn its positions anew
     * @param state null if there is no table
     */
    public record Answer(boolean isStale, @Nullable TableState state) {
        static final Answer STALE = new Answer(true, null);
    }

    private final TableHandle handle;
    private final TableEvolver evolver;
    private final TableReplays replays;
    private final RowIndex index;
    private final IcebergSettings settings;
    private final AtomicLong commits;

    /** The index holds for a table that is as the task left it. After a rollback, deleted rows would be missing from it. */
    private record Indexed(String key, String replay, Map<Integer, Position> positions) {}

    private @Nullable Indexed indexed;

    /** The positions with which a replay last seemed to be needed. */
    private Map<Integer, Position> doubted = Map.of();

    public TableCommitter(
            TableHandle handle,
            TableEvolver evolver,
            TableReplays replays,
            RowIndex index,
            IcebergSettings settings,
            AtomicLong commits) {
        this.handle = handle;
        this.evolver = evolver;
        this.replays = replays;
        this.index = index;
        this.settings = settings;
        this.commits = commits;
    }

    public Answer run(CommitRequest request) {
        if (request.from() == null) {
            handle.forget();
        }
        PendingRows rows = request.rows();
        RowCommit files = rows == null || rows.keys() == 0
                ? null
                : new RowCommit(rows, index, settings.isHistory(), request.ownFiles());
        return handle.inTurn(() -> attempt(request, files));
    }

    private Answer attempt(CommitRequest request, @Nullable RowCommit files) {
        StagedTable table = handle.open();
        Checkpoint from = request.from();
        if (table == null) {
            return files == null && (from == null || from.replay().isEmpty()) ? new Answer(false, null) : Answer.STALE;
        }
        FieldLayout layout = evolver.layoutOf(table);
        TableHead head = TableHead.of(table.current());
        String reason = replays.whyReplay(table, head, layout, request);
        if (reason != null) {
            // What a task knows of Kafka and its settings is surely recent only when it loads.
            if (from != null && !(from.replay().isEmpty() && head.snapshot() == null)) {
                return Answer.STALE;
            }
            if (mayHaveMovedSince(request, head.state())) {
                return Answer.STALE;
            }
            replays.start(table, head, layout, reason, request.facts());
            throw new CommitFailedException("%s needs one replay after another", handle.name());
        }
        TableState state = requireNonNull(head.state());
        if (from != null && !(follows(from, state, request.partitions()) && fits(request.rows(), table, layout))) {
            return Answer.STALE;
        }
        table.ensureShown();
        return new Answer(false, request.to() == null ? state : commit(table, head, layout, request, files));
    }

    /**
     * Kafka is asked before the table is read, and another task may commit in between. So positions beyond the topic's end count only
     * when they are found a second time.
     */
    private boolean mayHaveMovedSince(CommitRequest request, @Nullable TableState state) {
        Map<Integer, Position> positions = state == null
                ? Map.of()
                : state.checkpointOf(request.partitions()).positions();
        boolean isNew = !positions.equals(doubted)
                && positions.entrySet().stream()
                        .anyMatch(each -> each.getValue().offset()
                                > requireNonNull(request.facts().spans().get(each.getKey()))
                                        .end());
        doubted = positions;
        return isNew;
    }

    /** What was read from the start while there was no table is good for its first fill, whichever task has begun that. */
    private static boolean follows(Checkpoint from, TableState state, Set<Integer> partitions) {
        return from.positions().equals(state.checkpointOf(partitions).positions())
                && (from.replay().isEmpty()
                        ? state.replay().stale().isEmpty()
                        : from.replay().equals(state.replay().id()));
    }

    private boolean fits(@Nullable PendingRows rows, StagedTable table, FieldLayout layout) {
        return rows == null
                || (Set.of(table.current().uuid()).containsAll(rows.tableIds)
                        && (settings.keepsOldRows() || Set.of(layout.keyId()).containsAll(rows.keyIds))
                        && table.now() - rows.begunAt < settings.orphanAge().toMillis() / 2);
    }

    private TableState commit(
            StagedTable table, TableHead found, FieldLayout layout, CommitRequest request, @Nullable RowCommit files) {
        TableState state = requireNonNull(found.state());
        long now = table.now();
        long retention = request.facts().deleteRetention().toMillis();
        TableState next = state.after(
                requireNonNull(request.to()),
                request.marks(),
                position -> settings.keepsOldRows() || !new EndChase(position.in("")).mayHaveMissed(retention, now),
                state.ages().at(now, table.current().lastSequenceNumber()));
        // A task that reads a part again may have to commit before it is through. Readers must not go back with it.
        TableState shown = TableHead.shown(table.current()).state();
        boolean isBehind = shown != null && next.isBehind(shown);
        TableHead head = isBehind ? TableReplays.stepAside(table, found) : found;
        next = isBehind ? next.withoutWatermark() : next;

        Indexed held = new Indexed(
                layout.keyId(),
                state.replay().id(),
                state.checkpointOf(request.partitions()).positions());
        if (!held.equals(indexed)) {
            index.clear();
            indexed = held;
        }
        RowDelta delta = files == null ? null : files.stage(table, head, layout);
        // Another engine's snapshots are followed at once, so that the state outlasts that engine's expiry of older
        // ones.
        if (delta == null && next.equals(state) && TableHead.isOwn(requireNonNull(head.snapshot()))) {
            return state;
        }
        next = next.by(replays.author(request.facts(), now));
        boolean endsReplay = head.isAside() && next.replay().done() && !isBehind;
        boolean isRebuilt = endsReplay
                && (shown == null || !shown.replay().id().equals(next.replay().id()));
        if (delta != null || endsReplay) {
            TableHead.commit(
                    delta != null ? delta : table.table().newFastAppend().toBranch(head.branch()),
                    next,
                    isRebuilt ? Kind.REPLAYED : Kind.FILES);
        } else {
            ProgressSnapshots.stage(table, head, next);
        }
        if (endsReplay) {
            replays.finish(table, next);
        }
        table.publish();
        commits.incrementAndGet();
        indexed = null;
        if (files != null) {
            files.applyToIndex();
        }
        indexed = new Indexed(
                held.key(),
                held.replay(),
                next.checkpointOf(request.partitions()).positions());
        return next;
    }

    /** Frees the index of a table that the task no longer writes. */
    public void release() {
        index.clear();
    }
}
