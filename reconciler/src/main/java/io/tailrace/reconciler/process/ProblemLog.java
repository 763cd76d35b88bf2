package io.tailrace.reconciler.process;

import io.tailrace.support.metrics.ThrottledLog;
import java.time.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what goes wrong with single changes: each kind at once, and then at most every ten seconds. */
public final class ProblemLog {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemLog.class);

    private final ThrottledLog tally;

    public ProblemLog(Clock clock) {
        this.tally = new ThrottledLog(clock, Duration.ofSeconds(10));
    }

    public void report(String what, String reason) {
        tally.add(what, total -> LOG.warn("{} ({} so far): {}", what, total, reason));
    }

    /** Logs the counts that have grown since they were last logged. */
    public void flush() {
        tally.logDue();
    }
}
