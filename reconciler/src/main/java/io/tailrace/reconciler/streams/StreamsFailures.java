package io.tailrace.reconciler.streams;

import io.tailrace.reconciler.process.Environment;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what follows the failure of a stream thread: after an outage a new thread, and otherwise the end. */
final class StreamsFailures implements StreamsUncaughtExceptionHandler {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsFailures.class);

    private final Environment environment;
    private final AtomicReference<@Nullable Throwable> fatal = new AtomicReference<>();

    StreamsFailures(Environment environment) {
        this.environment = environment;
    }

    @Override
    public StreamThreadExceptionResponse handle(Throwable error) {
        Optional<Throwable> outage = causes(error).filter(this::isOutage).findFirst();
        if (outage.isEmpty()) {
            fatal.compareAndSet(null, error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        }
        String reason = String.valueOf(outage.get().getMessage());
        LOG.warn("Going back to the last commit, to try again: {}", reason);
        environment.monitor().retried(reason);
        // Streams throws the error again to end this thread. It has a successor, so the process must not end with it.
        Thread.currentThread().setUncaughtExceptionHandler((thread, handled) -> {});
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }

    /** The first failure that was no outage, or the cause in it that names a remedy. */
    Optional<RuntimeException> fatal() {
        return Optional.ofNullable(fatal.get())
                .map(error -> causes(error)
                        .filter(TailraceException.class::isInstance)
                        .map(RuntimeException.class::cast)
                        .findFirst()
                        .orElseGet(() -> new IllegalStateException("The reconciler failed", error)));
    }

    private boolean isOutage(Throwable error) {
        return error instanceof UnavailableException
                || error instanceof RetriableException
                // The consumer has no type for a passing answer such as "the coordinator is loading".
                || (error.getClass() == KafkaException.class && error.getCause() == null)
                // A topic has gone or was denied, in the moment before the watch saw it.
                || error instanceof TaskMigratedException
                || error instanceof MissingSourceTopicException
                || (error instanceof TopicAuthorizationException denied
                        && denied.unauthorizedTopics().stream().allMatch(environment.names()::isDispensable));
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20);
    }
}
