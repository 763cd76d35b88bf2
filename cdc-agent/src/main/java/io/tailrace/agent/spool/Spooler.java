package io.tailrace.agent.spool;

import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.threads.PeriodicTask;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.time.Duration;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Runs the {@link Spool} on a thread of its own, since it is needed while the main thread waits for a server. */
public final class Spooler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spooler.class);
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final Duration BUSY_PERIOD = Duration.ofMillis(100);

    private final Spool spool;
    private final SpoolMarker mark;
    private final SpoolSettings settings;
    private final ThrottledLog reminders = new ThrottledLog(InstantSource.system(), Duration.ofSeconds(30));
    private final PeriodicTask task;

    public Spooler(SpoolSettings settings, Spool.Policy policy, SpoolMarker mark) {
        this.mark = mark;
        this.settings = settings;
        this.spool = new Spool(settings, policy);
        this.task = new PeriodicTask("spool", this::relieve);
    }

    private Duration relieve() {
        try {
            Spool.Outcome outcome = spool.relieve();
            mark.update();
            switch (outcome) {
                case IDLE, DISCARDED -> {}
                case MOVED ->
                    log(Level.WARN, "cdc_raw is over half full, so finished segments move to {}. Nothing is lost.");
                case HELD ->
                    log(
                            Level.ERROR,
                            "The spool {} or its disk is full, and cdc_raw is filling: Cassandra will then refuse writes"
                                    + " to captured tables. End the outage, raise " + SpoolSettings.MAX_BYTES
                                    + ", or set "
                                    + SpoolSettings.WHEN_FULL + "=drop.");
                case DROPPED ->
                    log(
                            Level.ERROR,
                            "The spool {} or its disk is full, so the oldest segments are deleted unread. Every table is"
                                    + " resynced once the agent has caught up.");
            }
            return outcome == Spool.Outcome.IDLE ? PERIOD : BUSY_PERIOD;
        } catch (IOException | UncheckedIOException | DirectoryIteratorException e) {
            if (!Thread.currentThread().isInterrupted()) {
                log(
                        Level.ERROR,
                        "Cannot move segments to {}, so cdc_raw may fill. Check that folder's disk and permissions: "
                                + e.getClass().getSimpleName());
            }
            return PERIOD;
        }
    }

    private void log(Level level, String message) {
        reminders.add(
                message,
                times -> LOG.atLevel(level).log(message, settings.folders().spool()));
    }

    @Override
    public void close() throws IOException {
        task.close();
        mark.update();
    }
}
