package io.tailrace.verifier.trace;

import static java.util.Objects.requireNonNullElse;

import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Asks several servers at once, so that their answers are of one moment and none waits for another that is down. */
public final class TraceWorkers implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "trace");
        thread.setDaemon(true);
        return thread;
    });

    public <T> Future<T> start(Callable<T> work) {
        return threads.submit(work);
    }

    /** @throws UnavailableException with the reason, if the work has failed or is too late */
    public static <T> T result(Future<T> work, Deadline deadline) {
        try {
            return work.get(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            if (cause instanceof TailraceException || cause instanceof KafkaException) {
                throw new UnavailableException(String.valueOf(cause.getMessage()), cause);
            }
            throw new IllegalStateException(cause);
        } catch (TimeoutException e) {
            throw new UnavailableException("It did not answer in time. Search for longer.", e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
