package io.tailrace.reconciler.merge;

import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.reconciler.state.RefillCounts;
import io.tailrace.reconciler.state.SchemaDenials;
import io.tailrace.reconciler.state.SnapshotReports;
import io.tailrace.reconciler.state.StateLimit;
import io.tailrace.reconciler.state.Sweeps;
import io.tailrace.reconciler.state.TableTimes;
import io.tailrace.reconciler.state.Tables;
import io.tailrace.reconciler.state.TaskClock;
import io.tailrace.reconciler.state.Timers;
import io.tailrace.reconciler.state.UnsentRows;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreMeta;
import io.tailrace.reconciler.store.StoredTable;
import java.time.Duration;

/** What the parts of one task share. */
public record TaskState(
        Store store,
        StoreMeta meta,
        Timers timers,
        Sweeps sweeps,
        TaskClock clocks,
        TableTimes progress,
        Tables tables,
        SnapshotReports snapshots,
        UnsentRows held,
        RefillCounts refills,
        StateLimit limit,
        SchemaDenials denials,
        RowOutput output) {
    public static TaskState open(
            Store store, StoreMeta meta, TaskClock clocks, Duration leastHorizon, RowOutput output, int maxValueBytes) {
        Sweeps sweeps = new Sweeps(store);
        Tables tables = new Tables(store, meta, sweeps, clocks);
        TableTimes progress = new TableTimes(store, clocks, tables);
        return new TaskState(
                store,
                meta,
                new Timers(store, progress, leastHorizon),
                sweeps,
                clocks,
                progress,
                tables,
                new SnapshotReports(store, clocks),
                new UnsentRows(store, clocks),
                new RefillCounts(store),
                new StateLimit(store, clocks, maxValueBytes),
                new SchemaDenials(store, clocks),
                output);
    }

    /** Has every row of the table emitted again as a new one, for a row topic that was lost. */
    public void emitAgain(TableName name) {
        if (!tables.generations(name).isEmpty()) {
            refills.raise(name);
            output.forget(name);
            // A shadow is looked over when it takes its place.
            tables.generations(name).stream()
                    .filter(table -> table.role() == StoredTable.Role.LIVE)
                    .forEach(table -> tables.sweep(table, Cause.SNAPSHOT));
        }
    }

    /** Whether the row topic may still lack rows of this task that {@link #emitAgain} owes it. */
    public boolean isEmittingAgain(TableName name) {
        return tables.generations(name).stream().anyMatch(table -> switch (table.role()) {
            case LIVE -> sweeps.isPending(table.dataKeys().from()) || held.count(table, EmitState.Hold.WAITING) > 0;
            case RETIRED, SEEDED -> true;
            case SHADOW, FORGOTTEN -> false;
        });
    }

    /** Whether the table's capture has stopped, so that its rows stand still. */
    public boolean isStopped(TableName name) {
        return snapshots.isStopped(name, clocks.ring().running());
    }

    /** Deletes all that is kept of the table, with no event. It is unknown at once, and its rows go in the background. */
    public void forget(TableName name) {
        tables.forget(name);
        snapshots.forget(name);
        progress.forget(name);
        refills.forget(name);
        limit.forget(name);
        denials.forget(name);
        output.forget(name);
    }
}
