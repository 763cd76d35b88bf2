package io.tailrace.cql;

import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Holds reads to a number of rows a second. A read starts once the rows before it are paid for, and time that was spent
 * on something else is not made up for by a burst. Only {@link #pageSize} is for several threads.
 */
public final class Throttle {
    private final int rowsPerSecond;
    private final LongSupplier nanos;
    private long freeAt;

    public Throttle(int rowsPerSecond) {
        this(rowsPerSecond, System::nanoTime);
    }

    Throttle(int rowsPerSecond, LongSupplier nanos) {
        this.rowsPerSecond = rowsPerSecond;
        this.nanos = nanos;
        this.freeAt = nanos.getAsLong();
    }

    /** No page holds more than a second's worth. */
    public int pageSize(int wanted) {
        return Math.min(wanted, rowsPerSecond);
    }

    /** Whether a read may start now. If so, its rows are counted from now. */
    public boolean tryStart() {
        long now = nanos.getAsLong();
        if (now - freeAt < 0) {
            return false;
        }
        freeAt = now;
        return true;
    }

    /** Waits until a read may start. */
    public void await() {
        if (!tryStart()) {
            pause(Duration.ofNanos(freeAt - nanos.getAsLong()));
        }
    }

    public void charge(double rows) {
        freeAt += (long) (rows * 1e9 / rowsPerSecond);
    }

    public static void pause(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SetupException("Interrupted between two reads.", e);
        }
    }
}
