package io.tailrace.support.clocks;

import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * Notices that the wall clock has stepped back. Kafka's clients time their commits, heartbeats and reconnections by it,
 * and would stand still until it had caught up: whoever has clients that are older than the step must make new ones.
 */
public final class ClockWatch {
    /** A shorter wait costs less than new clients do. */
    private static final long TOLERANCE_MILLIS = 5_000;

    private final InstantSource wall;
    private final LongSupplier steadyMillis;
    private long greatestLead;
    private boolean hasSteppedBack;

    public ClockWatch() {
        this(InstantSource.system(), () -> System.nanoTime() / 1_000_000);
    }

    ClockWatch(InstantSource wall, LongSupplier steadyMillis) {
        this.wall = wall;
        this.steadyMillis = steadyMillis;
        this.greatestLead = wall.millis() - steadyMillis.getAsLong();
    }

    /** Since this was made. */
    public boolean hasSteppedBack() {
        // The steady clock is read on both sides, so that a pause between two readings is not taken for a step.
        long before = steadyMillis.getAsLong();
        long now = wall.millis();
        greatestLead = Math.max(greatestLead, now - steadyMillis.getAsLong());
        hasSteppedBack |= greatestLead - (now - before) > TOLERANCE_MILLIS;
        return hasSteppedBack;
    }
}
