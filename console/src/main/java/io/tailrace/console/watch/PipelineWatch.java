package io.tailrace.console.watch;

import static java.util.Objects.requireNonNullElse;

import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.process.Waiting;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the pipeline's status on one thread, however many browsers ask. It reads nothing before the first does, and seldom while
 * none does.
 */
public final class PipelineWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineWatch.class);
    private static final Duration WATCHED_PAUSE = Duration.ofSeconds(2);
    private static final Duration IDLE_PAUSE = Duration.ofSeconds(20);
    private static final Duration ATTENTION = Duration.ofSeconds(30);
    private static final Duration FIRST_READING = Duration.ofSeconds(25);
    private static final String NOT_YET = "The pipeline is still being read. Try again.";

    /** @param problem why there is no later reading; null if this is the latest attempt's */
    public record Sight(Reading reading, @Nullable String problem) {}

    private final Supplier<Reading> source;
    private final TableHistories histories = new TableHistories();
    private final Thread thread;
    private final Semaphore nudges = new Semaphore(0);
    private volatile Deadline watchedUntil = Deadline.after(Duration.ZERO);
    private volatile long wokenAt = System.nanoTime();
    private volatile long latestBegan;
    private volatile @Nullable Reading latest;
    private volatile @Nullable String problem;

    /** @param cleanUp runs on the reading thread, when that ends */
    public PipelineWatch(Supplier<Reading> source, Runnable cleanUp) {
        this.source = source;
        this.thread = new Thread(() -> run(cleanUp), "console-watch");
        thread.setDaemon(true);
    }

    /** @throws UnavailableException if the pipeline has never been seen */
    public Sight look() {
        wake();
        Waiting.until(() -> isFresh() || problem != null, FIRST_READING);
        Reading reading = latest;
        if (reading == null) {
            throw new UnavailableException(requireNonNullElse(problem, NOT_YET));
        }
        return new Sight(reading, problem);
    }

    private synchronized void wake() {
        boolean wasIdle = watchedUntil.hasPassed();
        watchedUntil = Deadline.after(ATTENTION);
        if (wasIdle) {
            wokenAt = System.nanoTime();
            if (thread.getState() == Thread.State.NEW) {
                thread.start();
            } else {
                nudges.release();
            }
        }
    }

    /** For what must not rest on an old reading, such as which columns are hidden. */
    public Reading current() {
        Sight sight = look();
        if (sight.problem != null || !isFresh()) {
            throw new UnavailableException(requireNonNullElse(sight.problem, NOT_YET));
        }
        return sight.reading;
    }

    /** Whether the latest reading began while someone was watching. */
    private boolean isFresh() {
        return latest != null && latestBegan - wokenAt >= 0;
    }

    public TableHistories histories() {
        return histories;
    }

    private void run(Runnable cleanUp) {
        try {
            while (true) {
                long began = System.nanoTime();
                read(began);
                Duration pause = watchedUntil.hasPassed() ? IDLE_PAUSE : WATCHED_PAUSE;
                // A large pipeline is read for half of the time at most.
                long nanos = Math.max(pause.toNanos(), problem == null ? System.nanoTime() - began : 0);
                var unused = nudges.tryAcquire(nanos, TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException closed) {
            cleanUp.run();
        }
    }

    private void read(long began) {
        try {
            Reading reading = source.get();
            histories.add(reading);
            latest = reading;
            latestBegan = began;
            problem = null;
        } catch (TailraceException e) {
            problem = String.valueOf(e.getMessage());
        } catch (RuntimeException e) {
            if (problem == null) {
                LOG.error("Cannot read the pipeline's status", e);
            }
            problem = "The console has failed to read the pipeline's status. See its log.";
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
