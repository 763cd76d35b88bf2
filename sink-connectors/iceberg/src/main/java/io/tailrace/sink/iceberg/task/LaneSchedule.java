package io.tailrace.sink.iceberg.task;

import io.tailrace.support.clocks.Interval;
import java.time.Duration;

/**
 * Says when to look at a table, and when to commit to it. Both fall on multiples of their periods. So one question to Kafka serves
 * many tables, and all tasks commit at about one moment, which keeps the watermark within one interval.
 */
final class LaneSchedule {
    private static final long SHORTEST_STEP_MILLIS = 250;
    private static final long LONGEST_STEP_MILLIS = 15_000;

    private final long interval;
    private final long longestStep;
    private long activeAt;
    private long steppedAt;
    private long committedAt;
    private long pause;
    private long failedAt;

    LaneSchedule(Duration interval, long now) {
        this.interval = interval.toMillis();
        this.longestStep = Math.max(SHORTEST_STEP_MILLIS, Math.min(LONGEST_STEP_MILLIS, this.interval / 4));
        this.committedAt = now;
    }

    /** Something has happened that others may follow at once, such as a replay's start. Steps become rarer while nothing does. */
    void noteActivity(long now) {
        activeAt = now;
    }

    boolean isStepDue(long now) {
        long quiet = Math.max(1, Math.abs(now - activeAt) / (4 * SHORTEST_STEP_MILLIS));
        long step = Math.min(longestStep, SHORTEST_STEP_MILLIS * Long.highestOneBit(quiet));
        return !isPaused(now) && (now / step != steppedAt / step || now / interval != steppedAt / interval);
    }

    void stepped(long now) {
        steppedAt = now;
    }

    /** After a failure each step is, so that its end is seen soon. */
    boolean isCommitDue(long now) {
        return pause > 0 || now / interval != committedAt / interval;
    }

    void committed(long now) {
        committedAt = now;
    }

    boolean isPaused(long now) {
        return !Interval.hasElapsed(Duration.ofMillis(pause), failedAt, now);
    }

    void failed(Duration firstPause, long now) {
        pause = Math.max(firstPause.toMillis(), Math.min(2 * pause, LONGEST_STEP_MILLIS));
        failedAt = now;
    }

    void recovered() {
        pause = 0;
    }

    /** How long it may take to see that a partition keeps up. */
    long slack() {
        return 3 * longestStep;
    }
}
