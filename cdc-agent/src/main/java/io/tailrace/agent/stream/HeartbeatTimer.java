package io.tailrace.agent.stream;

import io.tailrace.pipeline.control.Heartbeat;

/** Says when the heartbeat of each period is due: as soon as Kafka has the log up to the period's start, and soon without that. */
final class HeartbeatTimer {
    private static final long PERIOD_MILLIS = Heartbeat.PERIOD.toMillis();
    private static final long PATIENCE_MILLIS = PERIOD_MILLIS * 7 / 10;

    private long period = -1;

    /** A period that has gone by without a look is made up for at once. */
    boolean tick(long now, long caughtUpTo) {
        long present = now / PERIOD_MILLIS;
        long start = present * PERIOD_MILLIS;
        if (present == period || (present == period + 1 && caughtUpTo < start && now < start + PATIENCE_MILLIS)) {
            return false;
        }
        period = present;
        return true;
    }
}
