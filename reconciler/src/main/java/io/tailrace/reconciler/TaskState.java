package io.tailrace.reconciler;

import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import java.time.Duration;

/** What the parts of one task share. */
record TaskState(
        Store store,
        Meta meta,
        Timers timers,
        Sweeps sweeps,
        Clocks clocks,
        Progress progress,
        Tables tables,
        SnapshotReports snapshots,
        HeldRows held,
        Refills refills,
        StateLimit limit,
        Denials denials,
        RowOutput output) {
    static TaskState open(
            Store store, Meta meta, Clocks clocks, Duration leastHorizon, RowOutput output, int maxValueBytes) {
        Sweeps sweeps = new Sweeps(store);
        Tables tables = new Tables(store, meta, sweeps, clocks);
        Progress progress = new Progress(store, clocks, tables);
        return new TaskState(
                store,
                meta,
                new Timers(store, progress, leastHorizon),
                sweeps,
                clocks,
                progress,
                tables,
                new SnapshotReports(store, clocks),
                new HeldRows(store, clocks),
                new Refills(store),
                new StateLimit(store, clocks, maxValueBytes),
                new Denials(store, clocks),
                output);
    }

    /** Has every row of the table emitted again as a new one, for a row topic that was lost. */
    void emitAgain(TableName name) {
        if (!tables.generations(name).isEmpty()) {
            refills.raise(name);
            output.forget(name);
            // A shadow is looked over when it takes its place.
            tables.generations(name).stream()
                    .filter(table -> table.role() == Table.Role.LIVE)
                    .forEach(table -> tables.sweep(table, Cause.SNAPSHOT));
        }
    }

    /** Whether the row topic may still lack rows of this task that {@link #emitAgain} owes it. */
    boolean isEmittingAgain(TableName name) {
        return tables.generations(name).stream().anyMatch(table -> switch (table.role()) {
            case LIVE -> sweeps.isPending(table.dataKeys().from()) || held.count(table, Delivery.Hold.WAITING) > 0;
            case RETIRED, SEEDED -> true;
            case SHADOW, FORGOTTEN -> false;
        });
    }

    /** Whether the table's capture has stopped, so that its rows stand still. */
    boolean isStopped(TableName name) {
        return snapshots.isStopped(name, clocks.ring().running());
    }

    /** Deletes all that is kept of the table, with no event. It is unknown at once, and its rows go in the background. */
    void forget(TableName name) {
        tables.forget(name);
        snapshots.forget(name);
        progress.forget(name);
        refills.forget(name);
        limit.forget(name);
        denials.forget(name);
        output.forget(name);
        Seeding.forget(store, name);
    }
}
