package io.tailrace.sink.common;

import io.tailrace.avro.Undecodable;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.Revocations;
import io.tailrace.sink.common.healing.Healer;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.task.OutageBackoff;
import io.tailrace.sink.common.task.OutcomeRecorder;
import io.tailrace.sink.common.task.PollProcessor;
import io.tailrace.sink.common.worker.PollBudget;
import io.tailrace.sink.common.worker.PromptCommits;
import io.tailrace.sink.common.worker.ReflectiveWorkerAccess;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.write.WriteBehind;
import java.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/**
 * What every sink task does around its {@link TargetWriter} and {@link TargetStore}. A record's offset is committed only when the
 * record is in the target, set aside, or with Connect's error reporter (Acknowledged first). That is when {@code put} returns,
 * or for a large poll, when a later one does.
 */
public abstract class RowSinkTask<S extends SinkSettings> extends SinkTask {
    private static final long BACKLOG_POLL_MILLIS = 20;
    private static final long IDLE_POLL_MILLIS = 200;

    private final SinkMetrics metrics = new SinkMetrics(Clock.systemUTC());
    private final PromptCommits commits = new PromptCommits(Clock.systemUTC());
    private final Revocations revocations = new Revocations();
    private @Nullable PollProcessor pipeline;
    private @Nullable PollBudget budget;

    protected abstract S settings(Map<String, String> settings);

    /** Must not connect yet, so that a task which starts during an outage waits it out. A task may make two. */
    protected abstract TargetWriter newWriter(S settings);

    /**
     * Must not connect yet. A task may make several. Null for a target that holds no copy, such as a cache that is only
     * invalidated: the task then goes by Kafka's offsets.
     */
    protected @Nullable TargetStore newStore(S settings) {
        return null;
    }

    @Override
    public final String version() {
        return pluginVersion();
    }

    public static String pluginVersion() {
        return Objects.requireNonNullElse(RowSinkTask.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public final void start(Map<String, String> given) {
        S settings = settings(given);
        WriteBehind behind = new WriteBehind(() -> newWriter(settings));
        TargetStore store = newStore(settings);
        WorkerAccess worker = ReflectiveWorkerAccess.of(context, given);
        AssignedTopics feeds = new AssignedTopics(worker, settings.retryBackoff());
        Healer healer = worker == null || store == null
                ? null
                : new Healer(feeds, worker, store, () -> Objects.requireNonNull(newStore(settings)), settings, metrics);
        ErrantRecordReporter queue = settings.toleratesErrors() ? context.errantRecordReporter() : null;
        pipeline = new PollProcessor(
                settings,
                behind,
                feeds,
                worker,
                healer,
                new OutcomeRecorder(feeds, healer, queue, metrics),
                new OutageBackoff(settings.retryBackoff(), metrics));
        budget = PollBudget.of(context);
        if (given.get("errors.retry.timeout") == null) {
            ReflectiveWorkerAccess.retryConversionsForever(context);
        }
        Undecodable.passOnThisThread(!settings.toleratesErrors());
        metrics.register(context);
    }

    @Override
    public final void open(Collection<TopicPartition> partitions) {
        started().open(partitions, context);
        context.timeout(IDLE_POLL_MILLIS);
    }

    @Override
    public final void put(Collection<SinkRecord> polled) {
        Collection<SinkRecord> records = revocations.own(polled);
        metrics.register(context);
        if (budget != null) {
            budget.renew();
        }
        boolean hasNews;
        try {
            hasNews = started().put(records, context);
        } catch (RetriableException e) {
            revocations.refused(records);
            throw e;
        }
        revocations.accepted(records);
        commits.afterPut(context, hasNews);
        // The next put must come soon even if no record does: to take an outcome, or to check the target.
        context.timeout(started().isBusy() ? BACKLOG_POLL_MILLIS : IDLE_POLL_MILLIS);
    }

    @Override
    public final Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        if (pipeline == null) {
            return handedOver;
        }
        metrics.show(pipeline.notes());
        return pipeline.committable(revocations.committable(handedOver));
    }

    @Override
    public final void close(Collection<TopicPartition> partitions) {
        if (pipeline != null) {
            revocations.revoke(partitions, pipeline.close(partitions));
            metrics.show(pipeline.notes());
        }
    }

    @Override
    public final void stop() {
        Undecodable.passOnThisThread(false);
        if (pipeline != null) {
            pipeline.stop();
        }
    }

    private PollProcessor started() {
        return Objects.requireNonNull(pipeline, "The task is not started");
    }
}
