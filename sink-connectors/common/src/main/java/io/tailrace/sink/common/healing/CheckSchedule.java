package io.tailrace.sink.common.healing;

import io.tailrace.support.clocks.Interval;
import java.time.Duration;

/**
 * Says when to check the target. A full check covers every topic, and a step those that are in a replay. The longer they
 * take, the rarer they are, so that writing keeps nearly all of the task's time.
 */
final class CheckSchedule {
    private static final long SHORTEST_MILLIS = 3000;
    private static final long LONGEST_MILLIS = 10_000;
    private static final long IDLE_STEP_MILLIS = 200;
    private static final long BUSY_STEP_MILLIS = 1000;
    private static final long FIRST_MILLIS = 50;
    private static final int WORK_PER_CHECK = 20;

    private long period = SHORTEST_MILLIS;
    private long ramp = LONGEST_MILLIS;
    private long stepCost;
    private long checkedAt;
    private long steppedAt;
    private long activeAt;

    boolean isFullCheckDue(long now) {
        return Interval.hasElapsed(Duration.ofMillis(Math.min(period, ramp)), checkedAt, now);
    }

    boolean isStepDue(long now, boolean isBusy) {
        long pause = isBusy
                ? Math.max(BUSY_STEP_MILLIS, WORK_PER_CHECK * stepCost)
                : Math.max(IDLE_STEP_MILLIS, Math.max(4 * stepCost, (now - activeAt) / 4));
        return Interval.hasElapsed(Duration.ofMillis(pause), steppedAt, now);
    }

    void checked(boolean wasFull, long began, long now) {
        steppedAt = now;
        if (wasFull) {
            checkedAt = now;
            period = Math.max(SHORTEST_MILLIS, Math.min(LONGEST_MILLIS, WORK_PER_CHECK * (now - began)));
            ramp = Math.min(LONGEST_MILLIS, 2 * ramp);
        } else {
            stepCost = Math.min(now - began, LONGEST_MILLIS / WORK_PER_CHECK);
        }
    }

    /** Something has happened. Steps become rarer while nothing does. */
    void noteActivity(long now) {
        activeAt = now;
    }

    void checkAtOnce() {
        checkedAt = 0;
    }

    /** Each outage undoes what was not saved. So positions are saved soon after one, or frequent ones would allow no progress. */
    void restart() {
        checkAtOnce();
        ramp = FIRST_MILLIS;
    }

    /** How long it may take to see that a partition keeps up. */
    long slack() {
        return 3 * period;
    }
}
