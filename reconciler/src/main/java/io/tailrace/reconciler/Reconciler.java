package io.tailrace.reconciler;

import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import io.tailrace.metrics.MetricsServer;
import io.tailrace.metrics.ThreadGuard;
import io.tailrace.topic.ClockWatch;
import io.tailrace.topic.KafkaUnavailableException;
import io.tailrace.topic.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service that turns change events into row events, exactly once. */
public final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    private Reconciler() {}

    /**
     * Runs until the process is told to stop.
     *
     * @throws SetupException if the settings are wrong, or a server cannot be reached at the start
     */
    public static void run(Path configFile) {
        // Streams formats numbers for every record, logged or not, and any other locale looks up its digits each time.
        Locale.setDefault(Locale.Category.FORMAT, Locale.US);
        ThreadGuard.install();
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
                    pipeline, topics, Clock.systemUTC(), settings.leastHorizon(), monitor, new RecentChanges());
            Optional<RuntimeException> failure = new StreamsRun(
                            ReconcilerTopology.of(environment), properties, settings.stateDir(), monitor)
                    .until(steps);
            if (failure.isPresent()) {
                // A partition count that changed under us shows as an error of Streams that names no remedy.
                Topics.open(pipeline).close();
                throw failure.get();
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
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** The names of all that its settings file may hold, but for {@code kafka.*}. */
    public static Set<String> settingNames() {
        return ReconcilerSettings.definition().names();
    }
}
