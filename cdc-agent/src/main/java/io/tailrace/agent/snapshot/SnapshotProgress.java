package io.tailrace.agent.snapshot;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says when a {@link SnapshotRun} should store how far it has come, and how long the rest will take. */
final class SnapshotProgress {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotProgress.class);

    private final TableName table;
    private final double startFraction;
    private final InstantSource clock;
    private final long startedAt;
    private final Interval checkpoints = new Interval(Duration.ofSeconds(2));
    private final Interval logLines = new Interval(Duration.ofMinutes(1));

    /** @param startFraction how much of the files earlier runs have read */
    SnapshotProgress(TableName table, double startFraction, InstantSource clock) {
        this.table = table;
        this.startFraction = startFraction;
        this.clock = clock;
        this.startedAt = clock.millis();
        logLines.restart(startedAt);
    }

    boolean isCheckpointDue() {
        return checkpoints.isDue(clock.millis());
    }

    /** Returns the status to store, and starts the wait for the next checkpoint. */
    SnapshotStatus checkpoint(double fraction) {
        long now = clock.millis();
        checkpoints.restart(now);
        long secondsLeft = fraction > startFraction
                ? Math.round((now - startedAt) * (1 - fraction) / (fraction - startFraction) / 1000)
                : 0;
        SnapshotStatus status = SnapshotStatus.running((int) (100 * fraction), secondsLeft);
        if (logLines.tick(now)) {
            LOG.info("The snapshot of {} is {}", table, status.describe());
        }
        return status;
    }
}
