package io.tailrace.sink.iceberg.upkeep;

import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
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
     * The task with the first partition also does what concerns the whole table. Returns whether there may be more to do.
     *
     * @param isBehind whether the task has a backlog
     */
    public boolean takeTurn(Set<Integer> partitions, boolean isBehind) {
        try {
            StagedTable table = handle.open();
            if (table == null) {
                return false;
            }
            int done = compactor.compact(
                    table,
                    partitions,
                    isBehind ? CompactionPlan.Patience.BEHIND : CompactionPlan.Patience.USUAL,
                    Deadline.after(TURN));
            compactions.addAndGet(done);
            if (partitions.contains(0) && table.current().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
                clean(table.now());
            }
            failure = "";
            return done > 0;
        } catch (RuntimeException e) {
            String reason = "Cannot compact or clean " + handle.name() + ". Its rows keep flowing. "
                    + IcebergFailures.describe(e);
            if (!Thread.currentThread().isInterrupted() && !reason.equals(failure)) {
                LOG.warn("{}", reason);
                LOG.debug("The failure in full", e);
            }
            failure = reason;
            return false;
        }
    }

    private void clean(long now) {
        if (expiries.tick(now)) {
            // Iceberg stamps its snapshots by the system's clock.
            Optional.ofNullable(handle.open())
                    .ifPresent(table -> SnapshotExpiry.run(
                            table,
                            System.currentTimeMillis()
                                    - settings.snapshotRetention().toMillis()));
        }
        if (orphans.tick(now)) {
            Optional.ofNullable(handle.open())
                    .ifPresent(table ->
                            OrphanFiles.delete(table, now - settings.orphanAge().toMillis()));
        }
    }

    /** Why the last turn failed; empty if it did not. */
    public String failure() {
        return failure;
    }
}
