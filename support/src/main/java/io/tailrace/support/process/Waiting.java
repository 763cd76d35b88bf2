package io.tailrace.support.process;

import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

public final class Waiting {
    private static final Duration INTERVAL = Duration.ofMillis(50);

    private Waiting() {}

    /** Whether the condition came true in time. Cleaning up relies on this, so an interrupt is kept for later. */
    public static boolean until(BooleanSupplier condition, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        boolean interrupted = false;
        boolean met = condition.getAsBoolean();
        while (!met && !deadline.hasPassed()) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(INTERVAL.toNanos());
            met = condition.getAsBoolean();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return met;
    }
}
