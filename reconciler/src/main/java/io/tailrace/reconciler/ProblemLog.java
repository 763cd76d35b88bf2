package io.tailrace.reconciler;

import io.tailrace.support.metrics.ThrottledLog;
import java.time.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what goes wrong with single changes: each kind at once, and then at most every ten seconds. */
final class ProblemLog {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemLog.class);

    private final ThrottledLog tally;

    ProblemLog(Clock clock) {
        this.tally = new ThrottledLog(clock, Duration.ofSeconds(10));
    }

    void report(String what, String reason) {
        tally.add(what, total -> LOG.warn("{} ({} so far): {}", what, total, reason));
    }

    /** Logs the counts that have grown since they were last logged. */
    void flush() {
        tally.logDue();
    }
}
