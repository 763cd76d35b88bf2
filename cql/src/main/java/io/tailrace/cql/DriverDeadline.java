package io.tailrace.cql;

import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Bounds a series of waits for the driver, whose own blocking calls ignore interrupts. */
final class DriverDeadline {
    private final Deadline deadline;

    DriverDeadline(Duration limit) {
        deadline = Deadline.after(limit);
    }

    /** @throws DriverException as the driver's blocking call would, and at the deadline or an interrupt */
    <T> T await(CompletionStage<T> answer) {
        try {
            return answer.toCompletableFuture().get(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (TimeoutException e) {
            throw new DriverTimeoutException("No answer before the deadline");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DriverTimeoutException("Interrupted");
        }
    }
}
