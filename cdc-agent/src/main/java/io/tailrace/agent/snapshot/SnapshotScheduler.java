package io.tailrace.agent.snapshot;

import io.tailrace.agent.config.SnapshotSettings;
import io.tailrace.agent.imports.ImportDetector;
import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.agent.threads.PeriodicTask;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.TailraceException;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the snapshots that are due, one at a time, on a thread and a producer of their own beside the commit log's. */
public final class SnapshotScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);
    private static final Duration IDLE = Duration.ofMillis(500);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
    private static final Duration LAST_RETRY = Duration.ofHours(1);

    /** Publishes one snapshot, from where the last attempt came to. */
    @FunctionalInterface
    interface Attempt {
        void run(TableDefinition table, long generation) throws IOException;
    }

    private record Retry(long generation, long at, Duration pause) {}

    private final CaptureStore captures;
    private final Attempt attempt;
    private final OutageWaiter outages;
    private final InstantSource clock;
    private final Map<TableName, Retry> retries = new HashMap<>();
    private @Nullable PeriodicTask task;
    private volatile List<ControlRecord.Status> announced = List.of();

    SnapshotScheduler(CaptureStore captures, Attempt attempt, OutageWaiter outages, InstantSource clock) {
        this.captures = captures;
        this.attempt = attempt;
        this.outages = outages;
        this.clock = clock;
    }

    public static SnapshotScheduler start(
            LocalNode node,
            PipelineSettings pipeline,
            Topics topics,
            ImportDetector imports,
            Function<PipelineSettings, Producer<byte[], byte[]>> producers) {
        SnapshotSettings settings = SnapshotSettings.of(pipeline);
        NodeSnapshots snapshots = new NodeSnapshots(node, pipeline.topicPrefix(), settings.jmx());
        OutageWaiter outages = new OutageWaiter();
        SnapshotPace pace = new SnapshotPace(
                settings.maxEventsPerSecond(),
                () -> node.scope().peers().size() + 1,
                new ReconcilerWatch(topics, outages));
        var context = new SnapshotRun.Context(node, pipeline, pace, topics, snapshots, imports, outages, producers);
        SnapshotScheduler scheduler = new SnapshotScheduler(
                node.captures(),
                (table, generation) -> new SnapshotRun(context, table, generation).run(),
                outages,
                InstantSource.system());
        scheduler.task = new PeriodicTask("snapshots", () -> {
            boolean wasBusy = scheduler.takeNext();
            if (!outages.isStopping()) {
                snapshots.clearUnwanted();
            }
            if (wasBusy) {
                return Duration.ZERO;
            }
            pace.rest();
            return IDLE;
        });
        return scheduler;
    }

    /** Only a generation that Kafka knows of is published under. */
    public void offer(List<ControlRecord.Status> statuses) {
        announced = statuses;
    }

    /** Returns false if none is due. */
    boolean takeNext() {
        Optional<ControlRecord.Status> due =
                announced.stream().filter(this::isDue).findFirst();
        due.ifPresent(this::take);
        return due.isPresent();
    }

    private boolean isDue(ControlRecord.Status status) {
        Retry retry = lastFailure(status);
        return !captures.areSnapshotsPaused()
                && captures.isSnapshotting(status.table().name(), status.generation())
                && (retry == null || Interval.hasElapsed(retry.pause(), retry.at(), clock.millis()));
    }

    private @Nullable Retry lastFailure(ControlRecord.Status status) {
        Retry retry = retries.get(status.table().name());
        return retry != null && retry.generation() == status.generation() ? retry : null;
    }

    /** <b>Harmless:</b> whatever stops a snapshot stops nothing else, and it is never reported complete. */
    private void take(ControlRecord.Status status) {
        TableName name = status.table().name();
        try {
            attempt.run(status.table(), status.generation());
        } catch (IOException | RuntimeException | Error e) {
            if (outages.isStopping() || !captures.isSnapshotting(name, status.generation())) {
                return;
            }
            Retry last = lastFailure(status);
            Duration pause = last == null
                    ? FIRST_RETRY
                    : Collections.min(List.of(LAST_RETRY, last.pause().multipliedBy(2)));
            retries.put(name, new Retry(status.generation(), clock.millis(), pause));
            boolean isExplained =
                    e instanceof IOException || e instanceof TailraceException || e instanceof KafkaException;
            String problem = isExplained ? String.valueOf(e.getMessage()) : e.toString();
            LOG.error(
                    "The snapshot of {} has stopped, and is tried again in {} s: {}",
                    name,
                    pause.toSeconds(),
                    problem,
                    isExplained ? null : e);
            captures.report(name, status.generation(), SnapshotStatus.failed(problem));
        }
    }

    @Override
    public void close() {
        outages.stop();
        if (task != null) {
            task.close();
        }
    }
}
