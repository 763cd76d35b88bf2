package io.tailrace.scylla.task;

import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What holds one table up. Upholds <b>Harmless</b>: the table waits and is tried again, and the others flow on. */
public final class TableBackoff {
    private static final Logger LOG = LoggerFactory.getLogger(TableBackoff.class);
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long MAX_PAUSE_MILLIS = 10_000;
    private static final long REMINDER_MILLIS = 60_000;

    private final String subject;
    private final InstantSource clock;
    private String problem = "";
    private @Nullable String refusal;
    private long pause;
    private long failedAt;
    private long loggedAt;

    public TableBackoff(String subject, InstantSource clock) {
        this.subject = subject;
        this.clock = clock;
    }

    /** Any exception but a server's or a schema's is thrown on. */
    public void report(RuntimeException failure) {
        if (!(failure instanceof TailraceException || failure instanceof UnknownFieldException)) {
            throw failure;
        }
        report(String.valueOf(failure.getMessage()));
        if (failure instanceof TableRefusedException && pause == MAX_PAUSE_MILLIS) {
            refusal = problem;
        }
    }

    public void report(String cause) {
        long now = clock.millis();
        if (allowsTrying()) {
            pause = isRecent() ? Math.min(MAX_PAUSE_MILLIS, 2 * pause) : FIRST_PAUSE_MILLIS;
            failedAt = now;
        }
        // Each query can fail in other words.
        if (hasElapsed(pause == FIRST_PAUSE_MILLIS ? MAX_PAUSE_MILLIS : REMINDER_MILLIS, loggedAt)) {
            loggedAt = now;
            LOG.warn("{} is waiting, and will be retried: {}", subject, cause);
        }
        problem = cause;
    }

    /** The cause is known to be gone. */
    public void end() {
        failedAt = 0;
        refusal = null;
    }

    public boolean allowsTrying() {
        return hasElapsed(pause, failedAt);
    }

    /** The cause, once several tries in a row have failed. */
    public Optional<String> lasting() {
        return isRecent() && pause >= 8 * FIRST_PAUSE_MILLIS ? Optional.of(problem) : Optional.empty();
    }

    /** Why a server has gone on refusing the table. It holds until {@link #end}. */
    public Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** A try can take as long as a query's timeout to fail. */
    private boolean isRecent() {
        return !hasElapsed(pause + 2 * MAX_PAUSE_MILLIS, failedAt);
    }

    private boolean hasElapsed(long millis, long since) {
        return Interval.hasElapsed(Duration.ofMillis(millis), since, clock.millis());
    }
}
