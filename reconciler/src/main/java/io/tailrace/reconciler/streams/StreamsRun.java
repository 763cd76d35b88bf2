package io.tailrace.reconciler.streams;

import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.process.ReconcilerMonitor;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.support.clocks.ClockWatch;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One life of Kafka Streams. It outlasts outages, and ends with the process, at any other failure, or to start over. */
public final class StreamsRun {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsRun.class);
    private static final Duration TICK = Duration.ofMillis(250);

    /** Leaving the group lets the next process take over at once. */
    private final CloseOptions leaving = CloseOptions.groupMembershipOperation(
                    CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(Duration.ofSeconds(20));

    private final KafkaStreams streams;
    private final ReconcilerMonitor monitor;
    private final Topics topics;
    private final LocalStateCheck local;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final AtomicBoolean announced = new AtomicBoolean();
    private volatile boolean hasStopped;

    public StreamsRun(Environment environment, Properties properties, Path stateDir) {
        this.monitor = environment.monitor();
        this.topics = environment.topics();
        this.local = new LocalStateCheck(topics, stateDir);
        try {
            streams = new KafkaStreams(ReconcilerTopology.of(environment), properties, StreamsClients.watching(topics));
        } catch (StreamsException e) {
            throw new SetupException(
                    "Cannot start in " + stateDir + ": " + e.getMessage()
                            + " Give each reconciler a state.dir of its own.",
                    e);
        }
    }

    /** Returns whether it has ended in order to start over with new clients. Throws the failure that ended it, if one did. */
    public boolean until(ClockWatch steps) {
        streams.setUncaughtExceptionHandler(this::onError);
        streams.setStateListener((state, previous) -> onState(state));
        Thread hook = new Thread(() -> streams.close(leaving), "reconciler-stop");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            local.open(streams::cleanUp);
            streams.start();
            while (!hasStopped) {
                LockSupport.parkNanos(TICK.toNanos());
                String news = reasonToStartOver(steps);
                if (news != null) {
                    LOG.warn("{}. Connecting to Kafka anew, with nothing lost", news);
                    close(hook, news);
                    return true;
                }
            }
        } catch (KafkaUnavailableException e) {
            close(hook, "Kafka is away");
            throw e;
        }
        Throwable error = failure.get();
        if (error != null && reasonToStartOver(steps) == null) {
            throw withRemedy(error);
        }
        return error != null;
    }

    private @Nullable String reasonToStartOver(ClockWatch steps) {
        if (steps.hasSteppedBack()) {
            return "The clock has stepped back";
        }
        return topics.isOutdated() || local.hasLostItsChangelog() ? "The topics are being replaced" : null;
    }

    private void close(Thread hook, String reason) {
        boolean hasClosed = streams.close(leaving);
        Runtime.getRuntime().removeShutdownHook(hook);
        if (!hasClosed) {
            throw new SetupException(reason + ", and a Kafka client does not close. Start the reconciler again.");
        }
    }

    private StreamThreadExceptionResponse onError(Throwable error) {
        Optional<Throwable> outage = causes(error).filter(this::isOutage).findFirst();
        if (outage.isEmpty()) {
            failure.compareAndSet(null, error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        }
        String reason = String.valueOf(outage.get().getMessage());
        LOG.warn("Going back to the last commit, to try again: {}", reason);
        monitor.wentBack(reason);
        // Streams throws the error again to end this thread, which has a successor, so the process must not end with
        // it.
        Thread.currentThread().setUncaughtExceptionHandler((thread, handled) -> {});
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }

    private void onState(KafkaStreams.State state) {
        monitor.running(state == KafkaStreams.State.RUNNING);
        if (state == KafkaStreams.State.RUNNING && !announced.getAndSet(true)) {
            LOG.info("Reconciler is running");
        } else if (state.hasCompletedShutdown()) {
            hasStopped = true;
        }
    }

    private static RuntimeException withRemedy(Throwable error) {
        return causes(error)
                .filter(TailraceException.class::isInstance)
                .map(RuntimeException.class::cast)
                .findFirst()
                .orElseGet(() -> new IllegalStateException("The reconciler failed", error));
    }

    private boolean isOutage(Throwable error) {
        return error instanceof RegistryUnavailableException
                || error instanceof KafkaUnavailableException
                || error instanceof RetriableException
                // The consumer has no type for a passing answer such as "the coordinator is loading".
                || (error.getClass() == KafkaException.class && error.getCause() == null)
                // A topic has gone or was denied, in the moment before the watch saw it.
                || error instanceof TaskMigratedException
                || error instanceof MissingSourceTopicException
                || (error instanceof TopicAuthorizationException denied
                        && denied.unauthorizedTopics().stream().allMatch(topics.names()::isOfATable));
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20);
    }
}
