package io.tailrace.support.clocks;

import java.time.Duration;

/**
 * Says when something that recurs is due again, by a wall clock's milliseconds. It is due at first. A clock that steps
 * back counts as time that has passed, so nothing waits for the clock to catch up. Not thread-safe.
 */
public final class Interval {
    private final long periodMillis;
    private boolean isStarted;
    private long startedAt;

    public Interval(Duration period) {
        this.periodMillis = period.toMillis();
    }

    /** The same rule, for a time that the caller keeps. */
    public static boolean hasElapsed(Duration period, long since, long now) {
        return Math.abs(now - since) >= period.toMillis();
    }

    public boolean isDue(long now) {
        return !isStarted || Math.abs(now - startedAt) >= periodMillis;
    }

    public void restart(long now) {
        isStarted = true;
        startedAt = now;
    }

    /** Whether it is due. If so, the next period starts. */
    public boolean tick(long now) {
        boolean isDue = isDue(now);
        if (isDue) {
            restart(now);
        }
        return isDue;
    }
}
