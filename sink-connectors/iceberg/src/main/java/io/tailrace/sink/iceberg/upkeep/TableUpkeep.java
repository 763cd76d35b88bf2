package io.tailrace.sink.iceberg.upkeep;

import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.TableProperties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's maintenance of one table, in turns on a background thread. <b>Harmless:</b> rows flow while it fails. */
public final class TableUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(TableUpkeep.class);
    private static final Duration TURN = Duration.ofSeconds(10);

    private final TableHandle handle;
    private final IcebergSettings settings;
    private final Compactor compactor;
    private final AtomicLong compactions;
    private final Interval expiries;
    private final Interval orphans;
    private volatile String failure = "";

    public TableUpkeep(TableHandle handle, IcebergSettings settings, AtomicLong compactions) {
        this.handle = handle;
        this.settings = settings;
        this.compactions = compactions;
        compactor = new Compactor(handle, settings.orphanAge());
        expiries = new Interval(settings.snapshotRetention().dividedBy(6));
        orphans = new Interval(settings.orphanAge().dividedBy(2));
    }

    /**
     * The task with the first partition also does what concerns the whole table. No step depends on another: on a full disk, only
     * deleting still works. Returns whether there may be more to do.
     *
     * @param isBehind whether the task has a backlog
     */
    public boolean takeTurn(Set<Integer> partitions, boolean isBehind, long now) {
        List<Throwable> failures = new ArrayList<>();
        if (partitions.contains(0) && orphans.tick(now)) {
            step(
                    failures,
                    ifDeletable(table ->
                            OrphanFiles.delete(table, now - settings.orphanAge().toMillis())));
        }
        if (partitions.contains(0) && expiries.tick(now)) {
            // Iceberg stamps its snapshots by the system's clock.
            step(
                    failures,
                    ifDeletable(table -> SnapshotExpiry.run(
                            handle,
                            table,
                            System.currentTimeMillis()
                                    - settings.snapshotRetention().toMillis())));
        }
        AtomicInteger done = new AtomicInteger();
        step(
                failures,
                table -> done.set(compactor.compact(
                        table,
                        partitions,
                        isBehind ? CompactionPlan.Patience.BEHIND : CompactionPlan.Patience.USUAL,
                        Deadline.after(TURN),
                        failures::add)));
        compactions.addAndGet(done.get());
        if (failures.isEmpty()) {
            failure = "";
        } else {
            fail(failures.get(0));
        }
        return done.get() > 0;
    }

    private void step(List<Throwable> failures, Consumer<StagedTable> work) {
        try {
            Optional.ofNullable(handle.open()).ifPresent(work);
        } catch (RuntimeException e) {
            failures.add(e);
        }
    }

    private static Consumer<StagedTable> ifDeletable(Consumer<StagedTable> work) {
        return table -> {
            if (table.current().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
                work.accept(table);
            }
        };
    }

    public void fail(Throwable cause) {
        handle.forget();
        String reason = "Cannot compact or clean " + handle.name() + ". Its rows keep flowing. "
                + IcebergFailures.describe(cause);
        // Iceberg ends its shared threads as soon as the worker is told to stop.
        boolean isStopping = Thread.currentThread().isInterrupted() || cause instanceof RejectedExecutionException;
        if (!isStopping && !reason.equals(failure)) {
            LOG.warn("{}", reason);
            LOG.debug("The failure in full", cause);
        }
        failure = reason;
    }

    /** Why the last turn failed; empty if it did not. */
    public String failure() {
        return failure;
    }
}
