package io.tailrace.console.actions;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.verifier.result.ProgressListener;
import io.tailrace.verifier.result.VerifyResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One action, from its start on. It runs on a thread of its own, and any may look at it. */
public final class ActionRun implements ProgressListener {
    private static final Logger LOG = LoggerFactory.getLogger(ActionRun.class);

    /**
     * @param state running, done, warning, failed or stopped
     * @param message what it is doing, or how it ended
     * @param done of the present stage, from 0 to 1; null if that is not known
     */
    public record View(
            long id,
            @JsonUnwrapped ActionRequest request,
            String title,
            String startedAt,
            String state,
            String message,
            @Nullable Double done,
            boolean stoppable,
            List<VerifyResult> results) {}

    final long id;
    final ActionRequest request;
    private final ActionPlan plan;
    private final Instant startedAt = Instant.now();
    private final List<VerifyResult> results = new ArrayList<>();
    private String state = "running";
    private String message = "Starting.";
    private @Nullable Double done;
    private boolean isStoppable;
    private boolean isAskedToStop;
    private boolean hasWarning;

    ActionRun(long id, ActionRequest request, ActionPlan plan) {
        this.id = id;
        this.request = request;
        this.plan = plan;
    }

    void run() {
        LOG.info("Action {} begins: {}", id, plan.title());
        try {
            end("done", plan.work().apply(this));
        } catch (CancellationException e) {
            end("stopped", "It was stopped before the end.");
        } catch (TailraceException | KafkaException e) {
            end("failed", String.valueOf(e.getMessage()));
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Action {} has failed", id, e);
            end("failed", "It has failed. See the console's log.");
        }
    }

    private synchronized void end(String how, String outcome) {
        state = hasWarning && how.equals("done") ? "warning" : how;
        message = outcome;
        done = null;
        LOG.info("Action {} ends: {}", id, state);
    }

    @Override
    public synchronized void show(String what, double part, long count) {
        say(String.format(Locale.ROOT, "%s %,d", what, count));
        done = part < 0 ? null : Double.valueOf(part);
    }

    /** A comparison can be stopped wherever it tells its progress. */
    @Override
    public synchronized void say(String text) {
        if (isAskedToStop) {
            throw new CancellationException();
        }
        isStoppable = true;
        report(text);
    }

    synchronized void report(String text) {
        message = text;
        done = null;
    }

    /** Marks an outcome that needs attention. */
    synchronized String warn(String outcome) {
        hasWarning = true;
        return outcome;
    }

    synchronized void add(VerifyResult result) {
        results.add(result);
    }

    synchronized List<VerifyResult> results() {
        return List.copyOf(results);
    }

    synchronized void stop() {
        isAskedToStop = true;
    }

    synchronized boolean isRunning() {
        return state.equals("running");
    }

    synchronized View view() {
        return new View(
                id,
                request,
                plan.title(),
                startedAt.toString(),
                state,
                message,
                done,
                isStoppable && isRunning(),
                results());
    }
}
