package io.tailrace.agent.threads;

import java.time.Duration;
import java.util.function.Supplier;

/** Work that is repeated on a thread of its own, since it is needed also while the log's thread waits for a server. */
public final class PeriodicTask implements AutoCloseable {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

    private final Thread thread;
    private volatile boolean isClosed;

    /** @param pass does the work once, and says how long to pause */
    public PeriodicTask(String name, Supplier<Duration> pass) {
        thread = new Thread(() -> repeat(pass), name);
        thread.setDaemon(true);
        thread.start();
    }

    private void repeat(Supplier<Duration> pass) {
        try {
            while (!isClosed) {
                Thread.sleep(pass.get().toMillis());
            }
        } catch (InterruptedException | RuntimeException e) {
            if (!isClosed) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Override
    public void close() {
        isClosed = true;
        thread.interrupt();
        try {
            thread.join(STOP_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
