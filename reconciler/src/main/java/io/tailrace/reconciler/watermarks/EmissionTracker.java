package io.tailrace.reconciler.watermarks;

import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.state.Sweeps;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.StoredTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one table's events have been emitted. That trails its table time by the work that a task does in the background: due
 * expiries, sweeps, the deletes of an earlier generation, and events that are held back.
 */
final class EmissionTracker implements AutoCloseable {
    private final TaskState task;
    private final TableName name;
    private long emittedUntil;

    /** The table time whose work is being waited for; 0 for none. It stays put, so that constant writes cannot outrun it. */
    private long goal;

    private Sweeps.@Nullable Backlog sweeps;

    EmissionTracker(TaskState task, TableName name) {
        this.task = task;
        this.name = name;
    }

    long emittedUntil() {
        return emittedUntil;
    }

    /**
     * Returns whether it has advanced.
     *
     * @param nextOffset of the table's changes
     */
    boolean advance(long mergedUntil, long nextOffset) {
        if (mergedUntil <= emittedUntil) {
            return false;
        }
        List<StoredTable> generations = task.tables().generations(name);
        StoredTable table = generations.get(0);
        if (generations.size() > 1
                || table.role() != StoredTable.Role.LIVE
                || task.denials().hasSkipped(name)) {
            close();
            return false;
        }
        if (goal == 0) {
            // A table's time does not wait for a node that has yet to name the table, and its rows may be on that node.
            if (!task.snapshots()
                    .isComplete(name, table.generation(), task.clock().sources().running(), nextOffset)) {
                return false;
            }
            goal = mergedUntil;
        }
        // An expiry may start a sweep, so the sweeps are noted after the expiries.
        if (sweeps == null
                && task.timers().of(table.slot()).expiries().due(goal / 1000, 1).isEmpty()) {
            sweeps = task.sweeps().backlog(table);
        }
        if (sweeps == null || !sweeps.isDone() || task.unsent().count(table, EmitState.Status.WAITING) > 0) {
            return false;
        }
        emittedUntil = goal;
        close();
        return true;
    }

    long withheld() {
        return task.unsent().count(task.tables().shown(name), EmitState.Status.WITHHELD);
    }

    /** Gives up the goal. */
    @Override
    public void close() {
        if (sweeps != null) {
            sweeps.close();
        }
        sweeps = null;
        goal = 0;
    }
}
