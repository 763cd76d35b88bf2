package io.tailrace.agent.snapshot;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.SnapshotStatus;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says when a {@link SnapshotRun} should store how far it has come, and how long the rest will take. */
final class SnapshotProgress {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotProgress.class);
    private static final long CHECKPOINT_MILLIS = 2_000;
    private static final long LOG_MILLIS = 60_000;

    private final TableName table;
    private final double startFraction;
    private final InstantSource clock;
    private final long startedAt;
    private long checkpointAt;
    private long loggedAt;

    /** @param startFraction how much of the files earlier runs have read */
    SnapshotProgress(TableName table, double startFraction, InstantSource clock) {
        this.table = table;
        this.startFraction = startFraction;
        this.clock = clock;
        this.startedAt = clock.millis();
        this.loggedAt = startedAt;
    }

    boolean isCheckpointDue() {
        return Math.abs(clock.millis() - checkpointAt) >= CHECKPOINT_MILLIS;
    }

    /** Returns the status to store, and starts the wait for the next checkpoint. */
    SnapshotStatus checkpoint(double fraction) {
        checkpointAt = clock.millis();
        long secondsLeft = fraction > startFraction
                ? Math.round((checkpointAt - startedAt) * (1 - fraction) / (fraction - startFraction) / 1000)
                : 0;
        return SnapshotStatus.running((int) (100 * fraction), secondsLeft);
    }

    void maybeLog(SnapshotStatus status) {
        if (Math.abs(checkpointAt - loggedAt) >= LOG_MILLIS) {
            loggedAt = checkpointAt;
            LOG.info("The snapshot of {} is {}", table, status.describe());
        }
    }
}
