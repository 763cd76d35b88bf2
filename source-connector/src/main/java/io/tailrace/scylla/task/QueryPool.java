package io.tailrace.scylla.task;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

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

    /** @param failed told what the work or the taker throws */
    public <T> void start(Supplier<T> work, Consumer<T> taker, Consumer<RuntimeException> failed) {
        running++;
        threads.execute(() -> {
            try {
                T result = work.get();
                finished.add(() -> {
                    try {
                        taker.accept(result);
                    } catch (RuntimeException e) {
                        failed.accept(e);
                    }
                });
            } catch (RuntimeException e) {
                finished.add(() -> failed.accept(e));
            } catch (Error e) {
                finished.add(() -> {
                    throw e;
                });
            }
        });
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
