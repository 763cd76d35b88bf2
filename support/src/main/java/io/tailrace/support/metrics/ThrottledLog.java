package io.tailrace.support.metrics;

import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** Counts problems by subject. It logs each subject at once, and then at most once in each quiet time. Not thread-safe. */
public final class ThrottledLog {
    private static final class Count {
        private long total;
        private long logged;
        private final Interval quiet;
        private LongConsumer log = total -> {};

        Count(Duration quiet) {
            this.quiet = new Interval(quiet);
        }
    }

    private final InstantSource clock;
    private final Duration quiet;
    private final Map<String, Count> counts = new HashMap<>();

    /** With a minute's quiet. */
    public ThrottledLog(InstantSource clock) {
        this(clock, Duration.ofMinutes(1));
    }

    public ThrottledLog(InstantSource clock, Duration quiet) {
        this.quiet = quiet;
        this.clock = clock;
    }

    /** The logger is given the subject's total since the start. */
    public void add(String subject, LongConsumer log) {
        Count count = counts.computeIfAbsent(subject, unused -> new Count(quiet));
        count.total++;
        count.log = log;
        logIfDue(count);
    }

    /** Logs the totals that were held back and are now due. */
    public void logDue() {
        counts.values().forEach(this::logIfDue);
    }

    private void logIfDue(Count count) {
        if (count.logged < count.total && count.quiet.tick(clock.millis())) {
            count.logged = count.total;
            count.log.accept(count.total);
        }
    }
}
