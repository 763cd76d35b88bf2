package io.tailrace.reconciler;

import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import io.tailrace.metrics.MetricsServer;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.topic.ClockWatch;
import io.tailrace.topic.KafkaUnavailableException;
import io.tailrace.topic.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service that turns change events into row events, exactly once. */
public final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration TICK = Duration.ofMillis(250);

    private Reconciler() {}

    /**
     * Runs until the process is told to stop.
     *
     * @throws SetupException if the settings are wrong, or a server cannot be reached at the start
     */
    public static void run(Path configFile) {
        // Streams formats numbers for every record, logged or not, and any other locale looks up its digits each time.
        Locale.setDefault(Locale.Category.FORMAT, Locale.US);
        ReconcilerSettings settings = ReconcilerSettings.load(configFile);
        PipelineSettings pipeline = settings.pipeline();
        Properties properties = settings.streams();
        pipeline.registry().check();
        ReconcilerMonitor monitor = new ReconcilerMonitor(Clock.systemUTC(), settings.stateDir());
        try (MetricsServer unused =
                MetricsServer.start(pipeline, "reconciler", ReconcilerMonitor.USUAL_PORT, monitor)) {
            Topics topics = Topics.open(pipeline);
            while (runUntilClockStep(settings, properties, monitor, topics)) {
                topics = awaitKafka(pipeline, monitor);
            }
        }
    }

    /** Closes every Kafka client in the end, and returns whether that was because the clock has stepped back. */
    private static boolean runUntilClockStep(
            ReconcilerSettings settings, Properties properties, ReconcilerMonitor monitor, Topics topics) {
        PipelineSettings pipeline = settings.pipeline();
        ClockWatch steps = new ClockWatch();
        try (topics) {
            Environment environment = new Environment(
                    pipeline,
                    topics,
                    Clock.systemUTC(),
                    settings.leastHorizon(),
                    settings.maxExpiryHold(),
                    monitor,
                    new RecentChanges());
            Optional<Throwable> failure =
                    runUntilStopped(create(ReconcilerTopology.of(environment), properties, settings), monitor, steps);
            if (failure.isPresent()) {
                // A partition count that changed under us shows as an error of Streams that names no remedy.
                Topics.open(pipeline).close();
                throw causes(failure.get())
                        .filter(SetupException.class::isInstance)
                        .map(RuntimeException.class::cast)
                        .findFirst()
                        .orElseGet(() -> new IllegalStateException("The reconciler failed", failure.get()));
            }
            return steps.hasSteppedBack();
        }
    }

    private static Topics awaitKafka(PipelineSettings pipeline, ReconcilerMonitor monitor) {
        while (true) {
            try {
                return Topics.open(pipeline);
            } catch (KafkaUnavailableException e) {
                LOG.warn("{} The reconciler waits.", e.getMessage());
                monitor.wentBack(String.valueOf(e.getMessage()));
                LockSupport.parkNanos(TICK.toNanos());
            }
        }
    }

    /** The names of all that its settings file may hold, but for {@code kafka.*}. */
    public static Set<String> settingNames() {
        return ReconcilerSettings.definition().names();
    }

    private static KafkaStreams create(Topology topology, Properties properties, ReconcilerSettings settings) {
        try {
            return new KafkaStreams(topology, properties);
        } catch (StreamsException e) {
            throw new SetupException(
                    "Cannot start in " + settings.stateDir() + ": " + e.getMessage()
                            + " Give each reconciler a state.dir of its own.",
                    e);
        }
    }

    private static Optional<Throwable> runUntilStopped(
            KafkaStreams streams, ReconcilerMonitor monitor, ClockWatch steps) {
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        AtomicBoolean announced = new AtomicBoolean();
        AtomicBoolean stopped = new AtomicBoolean();
        streams.setUncaughtExceptionHandler(error -> {
            Optional<Throwable> outage =
                    causes(error).filter(Reconciler::isOutage).findFirst();
            if (outage.isPresent()) {
                LOG.warn(
                        "Going back to the last commit, to try again: {}",
                        outage.get().getMessage());
                monitor.wentBack(String.valueOf(outage.get().getMessage()));
                return StreamThreadExceptionResponse.REPLACE_THREAD;
            }
            failure.compareAndSet(null, error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.setStateListener((state, previous) -> {
            monitor.running(state == KafkaStreams.State.RUNNING);
            if (state == KafkaStreams.State.RUNNING && !announced.getAndSet(true)) {
                LOG.info("Reconciler is running");
            } else if (state.hasCompletedShutdown()) {
                stopped.set(true);
            }
        });
        // Leaving the group lets the next process take over at once.
        CloseOptions leaving = CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                .withTimeout(CLOSE_TIMEOUT);
        Thread hook = new Thread(() -> streams.close(leaving), "reconciler-stop");
        Runtime.getRuntime().addShutdownHook(hook);
        streams.start();
        while (!stopped.get()) {
            LockSupport.parkNanos(TICK.toNanos());
            if (steps.hasSteppedBack()) {
                LOG.warn("The clock has stepped back. Connecting to Kafka anew, with nothing lost");
                boolean hasClosed = streams.close(leaving);
                Runtime.getRuntime().removeShutdownHook(hook);
                if (!hasClosed) {
                    throw new SetupException("The clock has stepped back, and a Kafka client waits for it to catch up."
                            + " Start the reconciler again.");
                }
                break;
            }
        }
        return Optional.ofNullable(failure.get());
    }

    private static boolean isOutage(Throwable error) {
        return error instanceof RegistryUnavailableException
                || error instanceof KafkaUnavailableException
                || error instanceof RetriableException;
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20);
    }
}
