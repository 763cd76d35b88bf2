package io.tailrace.agent.snapshot;

import io.tailrace.agent.config.SnapshotSettings;
import io.tailrace.agent.imports.ImportDetector;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.TailraceException;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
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
    private static final Duration FAREWELL = Duration.ofSeconds(2);
    private static final long FIRST_RETRY_MILLIS = 5_000;
    private static final long LAST_RETRY_MILLIS = 3_600_000;

    private record Retry(long generation, long at, long pause) {}

    private final LocalNode node;
    private final SnapshotRun.Tools tools;
    private final OutageWaiter outages = new OutageWaiter();
    private final InstantSource clock = InstantSource.system();
    private final Map<TableName, Retry> retries = new HashMap<>();
    private final Thread thread = new Thread(this::work, "snapshots");
    private volatile List<ControlRecord.Status> announced = List.of();

    public SnapshotScheduler(
            LocalNode node,
            PipelineSettings pipeline,
            SnapshotSettings settings,
            Topics topics,
            ImportDetector bypasses,
            Function<PipelineSettings, Producer<byte[], byte[]>> producers) {
        this.node = node;
        this.tools = new SnapshotRun.Tools(
                node,
                pipeline,
                settings,
                topics,
                new NodeSnapshots(node, pipeline.topicPrefix(), settings.jmx()),
                bypasses,
                outages,
                producers);
        thread.setDaemon(true);
        thread.start();
    }

    /** Only a generation that Kafka knows of is published under. */
    public void offer(List<ControlRecord.Status> statuses) {
        announced = statuses;
    }

    private void work() {
        while (!outages.isStopping()) {
            Optional<ControlRecord.Status> due =
                    announced.stream().filter(this::isDue).findFirst();
            due.ifPresent(this::take);
            tools.snapshots().clearUnwanted();
            if (due.isEmpty()) {
                outages.pause(IDLE);
            }
        }
    }

    private boolean isDue(ControlRecord.Status status) {
        Retry retry = lastFailure(status);
        return node.captures().isSnapshotting(status.table().name(), status.generation())
                && (retry == null || Math.abs(clock.millis() - retry.at()) >= retry.pause());
    }

    private @Nullable Retry lastFailure(ControlRecord.Status status) {
        Retry retry = retries.get(status.table().name());
        return retry != null && retry.generation() == status.generation() ? retry : null;
    }

    /** <b>Harmless:</b> whatever stops a snapshot stops nothing else, and it is never reported complete. */
    private void take(ControlRecord.Status status) {
        TableName name = status.table().name();
        SnapshotRun run = new SnapshotRun(tools, status.table(), status.generation());
        try {
            run.run();
        } catch (IOException | RuntimeException | Error e) {
            if (outages.isStopping() || !node.captures().isSnapshotting(name, status.generation())) {
                return;
            }
            Retry last = lastFailure(status);
            long pause = last == null ? FIRST_RETRY_MILLIS : Math.min(LAST_RETRY_MILLIS, 2 * last.pause());
            retries.put(name, new Retry(status.generation(), clock.millis(), pause));
            boolean isExplained =
                    e instanceof IOException || e instanceof TailraceException || e instanceof KafkaException;
            String problem = isExplained ? String.valueOf(e.getMessage()) : e.toString();
            LOG.error(
                    "The snapshot of {} has stopped, and is tried again in {} s: {}",
                    name,
                    pause / 1000,
                    problem,
                    isExplained ? null : e);
            try {
                run.fail(problem);
            } catch (IOException unstored) {
                LOG.warn("Cannot write to {}: {}", node.stateDir(), unstored.getMessage());
            }
        }
    }

    @Override
    public void close() {
        outages.stop();
        try {
            thread.join(FAREWELL.toMillis());
            thread.interrupt();
            thread.join(FAREWELL.toMillis());
        } catch (InterruptedException e) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
    }
}
