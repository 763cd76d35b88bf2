package io.tailrace.sink.common.task;

import io.tailrace.sink.common.worker.SinkMetrics;
import java.time.Duration;

/** Whether the whole target is away, and how long to wait for it. */
public final class OutageBackoff {
    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    /** A target may answer a check and still refuse rows, which take a moment to be fetched again. */
    private static final long QUIET_MILLIS = 2000;

    private final long firstPauseMillis;
    private final SinkMetrics metrics;
    private String reason = "";
    private long pauseMillis;
    private long failedAt;

    public OutageBackoff(Duration firstPause, SinkMetrics metrics) {
        this.firstPauseMillis = firstPause.toMillis();
        this.metrics = metrics;
    }

    /** Returns the pause before the next try, in milliseconds. */
    long failed(String why, long now) {
        reason = why;
        failedAt = now;
        pauseMillis = Math.max(firstPauseMillis, Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS));
        metrics.putOff(pauseMillis);
        return pauseMillis;
    }

    void end() {
        reason = "";
        pauseMillis = 0;
        metrics.flows();
    }

    /** Returns whether that is news. */
    boolean endIfQuiet(long now) {
        boolean ends = !reason.isEmpty() && Math.abs(now - failedAt) > pauseMillis + QUIET_MILLIS;
        if (ends) {
            end();
        }
        return ends;
    }

    /** Empty if there is none. */
    String reason() {
        return reason;
    }
}
