package io.tailrace.sink.common.write;

import io.tailrace.sink.common.spi.TargetWriter;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** A writer, with a thread on which it takes one batch at a time. */
final class WriterThread {
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

    private final TargetWriter writer;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread own = new Thread(work, Thread.currentThread().getName() + "-writer");
        own.setDaemon(true);
        return own;
    });
    private @Nullable Future<PolledBatch.Outcome> attempt;

    WriterThread(TargetWriter writer) {
        this.writer = writer;
    }

    void start(PolledBatch batch) {
        attempt = thread.submit(() -> batch.writeTo(writer));
    }

    /** Waits for the batch if it is under way, and otherwise writes it on the caller's thread. */
    PolledBatch.Outcome finish(PolledBatch batch) {
        if (attempt == null) {
            return batch.writeTo(writer);
        }
        try {
            PolledBatch.Outcome outcome = attempt.get();
            attempt = null;
            return outcome;
        } catch (ExecutionException e) {
            attempt = null;
            throw e.getCause() instanceof RuntimeException failure ? failure : new ConnectException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Closes the writer once it is free. A target that hangs does not hold up the task's end. */
    void close() {
        if (thread.isShutdown()) {
            return;
        }
        thread.execute(writer::close);
        thread.shutdown();
        try {
            var unused = thread.awaitTermination(CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
