package io.tailrace.support.clocks;

import java.time.Duration;

/** A moment on the steady clock, which setting the machine's time does not move. */
public final class Deadline {
    private final long nanos;

    private Deadline(long nanos) {
        this.nanos = nanos;
    }

    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    public boolean hasPassed() {
        return remainingNanos() <= 0;
    }

    /** Negative once it has passed. */
    public long remainingNanos() {
        return nanos - System.nanoTime();
    }
}
