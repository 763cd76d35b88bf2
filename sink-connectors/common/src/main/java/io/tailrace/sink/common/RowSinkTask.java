package io.tailrace.sink.common;

import java.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/**
 * What every sink task does around its {@link RowWriter}. A record's offset is committed only when the record is in the
 * target or with Connect's error reporter (Acknowledged first). That is when {@code put} returns, or for a large poll,
 * when a later one does.
 */
public abstract class RowSinkTask<S extends SinkSettings> extends SinkTask {
    private static final long MAX_BACKOFF_MILLIS = 30_000;

    private static final long BACKLOG_POLL_MILLIS = 20;

    private record Started(SinkSettings settings, WriteBehind behind) {}

    private final RowEventReader reader = new RowEventReader();
    private final SinkMetrics metrics = new SinkMetrics(Clock.systemUTC());
    private final PromptCommits commits = new PromptCommits(Clock.systemUTC());

    private final Revocations revocations = new Revocations();
    private @Nullable Started started;
    private long firstBackoffMillis;
    private long backoffMillis;

    protected abstract S settings(Map<String, String> settings);

    /** Must not connect yet, so that a task which starts during an outage waits it out. A task may make two. */
    protected abstract RowWriter newWriter(S settings);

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
    public final void start(Map<String, String> settings) {
        S parsed = settings(settings);
        started = new Started(parsed, new WriteBehind(() -> newWriter(parsed)));
        firstBackoffMillis = parsed.retryBackoff().toMillis();
        backoffMillis = firstBackoffMillis;
        metrics.register(context);
    }

    @Override
    public final void put(Collection<SinkRecord> polled) {
        Collection<SinkRecord> records = revocations.own(polled);
        Started task = Objects.requireNonNull(started, "The task is not started");
        metrics.register(context);
        WriteBehind behind = task.behind();
        Delivery delivery = new Delivery(records, reader, behind.needsEveryVersion(), task.settings());
        boolean hasWork = behind.isBusy() || !records.isEmpty();
        try {
            behind.write(delivery, records, this::take);
        } catch (TargetUnavailableException e) {
            revocations.refused(records);
            long pause = backoffMillis;
            backoffMillis = Math.max(firstBackoffMillis, Math.min(2 * pause, MAX_BACKOFF_MILLIS));
            metrics.putOff(pause);
            context.timeout(pause);
            throw new RetriableException(e.getMessage() + " Trying again in " + pause + " ms.");
        }
        revocations.accepted(records);
        commits.afterPut(context, hasWork);
        if (behind.isBusy()) {
            // The outcome is taken in the next put, which must come soon even if no record does.
            context.timeout(BACKLOG_POLL_MILLIS);
        }
    }

    /** Rejections are reported only now, or a batch that is retried would report its records twice. */
    private void take(Delivery.Outcome outcome) {
        metrics.landed(outcome.landed());
        backoffMillis = firstBackoffMillis;
        outcome.rejections().forEach(this::report);
    }

    /** Harmless: a record is never skipped in silence. */
    private void report(Delivery.Rejection rejection) {
        metrics.rejected();
        ErrantRecordReporter reporter = context.errantRecordReporter();
        if (reporter == null) {
            throw new ConnectException(rejection.message()
                    + " Correcting the row does not remove this event. To set such records aside and carry on, set"
                    + " errors.tolerance to all and errors.deadletterqueue.topic.name, and restart the task.");
        }
        // Connect waits for the report before it commits the record's offset.
        var unused = reporter.report(rejection.record(), new RejectedRowException(rejection.message()));
    }

    @Override
    public final Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        return started == null ? handedOver : started.behind().committable(revocations.committable(handedOver));
    }

    @Override
    public final void close(Collection<TopicPartition> partitions) {
        if (started != null) {
            revocations.revoke(partitions, started.behind().abandon(partitions));
        }
    }

    @Override
    public final void stop() {
        if (started != null) {
            started.behind().close();
        }
    }
}
