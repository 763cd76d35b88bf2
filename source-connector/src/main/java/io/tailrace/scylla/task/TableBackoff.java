package io.tailrace.scylla.task;

import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.support.errors.TailraceException;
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
    private long retryAt;
    private long loggedAt;

    public TableBackoff(String subject, InstantSource clock) {
        this.subject = subject;
        this.clock = clock;
    }

    /** Any other exception is a fault of ours, and fails the task. */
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
        if (now >= retryAt) {
            pause = isRecent() ? Math.min(MAX_PAUSE_MILLIS, 2 * pause) : FIRST_PAUSE_MILLIS;
            retryAt = now + pause;
        }
        // Each query can fail in other words.
        if (pause == FIRST_PAUSE_MILLIS ? now - loggedAt >= MAX_PAUSE_MILLIS : now - loggedAt >= REMINDER_MILLIS) {
            loggedAt = now;
            LOG.warn("{} waits, and is tried again: {}", subject, cause);
        }
        problem = cause;
    }

    /** The cause is known to be gone. */
    public void end() {
        retryAt = 0;
        refusal = null;
    }

    public boolean allowsTrying() {
        return clock.millis() >= retryAt;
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
        return clock.millis() - retryAt < 2 * MAX_PAUSE_MILLIS;
    }
}
