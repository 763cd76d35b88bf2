package io.tailrace.scylla.task;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs queries on other threads, and hands their results to the task's own. Upholds <b>Bounded</b>: a result counts
 * against the limit until it has been taken.
 */
public final class QueryPool implements AutoCloseable {
    private final int limit;
    private final ExecutorService threads;
    private final BlockingQueue<Runnable> finished = new LinkedBlockingQueue<>();
    private int running;

    public QueryPool(int limit, String name) {
        this.limit = limit;
        this.threads = Executors.newFixedThreadPool(limit, work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        });
    }

    public boolean hasRoom() {
        return running < limit;
    }

    /** One reader's place in the pool. It runs one query at a time, and reports to the backoff what that or its taker throws. */
    public final class Slot {
        private final TableBackoff backoff;
        private boolean isBusy;
        private boolean isClosed;

        private Slot(TableBackoff backoff) {
            this.backoff = backoff;
        }

        /** Whether the last result has been taken, and the backoff allows another try. */
        public boolean isReady() {
            return !isBusy && backoff.allowsTrying();
        }

        public <T> void start(Supplier<T> query, Consumer<T> taker) {
            isBusy = true;
            running++;
            var unused = CompletableFuture.supplyAsync(query, threads)
                    .whenComplete((result, failure) -> finished.add(() -> take(result, failure, taker)));
        }

        private <T> void take(T result, @Nullable Throwable failure, Consumer<T> taker) {
            isBusy = false;
            try {
                if (failure != null) {
                    throw failure.getCause() instanceof RuntimeException cause
                            ? cause
                            : new IllegalStateException(failure);
                } else if (!isClosed) {
                    taker.accept(result);
                }
            } catch (RuntimeException e) {
                backoff.report(e);
            }
        }

        /** The result of a query that is still running is ignored. */
        public void close() {
            isClosed = true;
        }
    }

    public Slot slot(TableBackoff backoff) {
        return new Slot(backoff);
    }

    /** Hands over what has finished, and waits this long for the first. */
    public void takeResults(Duration wait) throws InterruptedException {
        for (Runnable next = finished.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
                next != null;
                next = finished.poll()) {
            running--;
            next.run();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
