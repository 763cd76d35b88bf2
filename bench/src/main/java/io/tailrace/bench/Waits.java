package io.tailrace.bench;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for conditions, with a limit that only a stuck run reaches. */
final class Waits {
    private static final Duration LIMIT = Duration.ofMinutes(4);
    private static final Duration INTERVAL = Duration.ofMillis(50);

    private Waits() {}

    static void until(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Waited " + LIMIT.toMinutes() + " minutes for " + what + ".");
            }
            Thread.sleep(INTERVAL.toMillis());
        }
    }

    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    /** A figure from incomplete output would mean nothing. */
    static void require(String what, long expected, long found) {
        if (found != expected) {
            throw new IllegalStateException("Expected " + expected + " " + what + ", and found " + found + ".");
        }
    }
}
