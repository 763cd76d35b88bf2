package io.tailrace.sink.common.task;

import io.tailrace.avro.TableStop;
import io.tailrace.avro.Undecodable;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.assignment.Revocations;
import io.tailrace.sink.common.assignment.SetAsideCommits;
import io.tailrace.sink.common.healing.CopyKeeper;
import io.tailrace.sink.common.healing.Healer;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.settings.TaskNumber;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.common.watermarks.WatermarkKeeper;
import io.tailrace.sink.common.worker.ConsumerDefaults;
import io.tailrace.sink.common.worker.PollBudget;
import io.tailrace.sink.common.worker.ReflectiveWorkerAccess;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.write.PolledBatch;
import io.tailrace.sink.common.write.WriteBehind;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** The way of a poll through a started task: checks of the target, what may be written now, and where to read next. */
public final class PollProcessor {
    private static final long BACKLOG_POLL_MILLIS = 20;
    private static final long IDLE_POLL_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    /** A target may answer a check and still refuse rows, which take a moment to be fetched again. */
    private static final long QUIET_MILLIS = 2000;

    /** Left alone, a worker commits once a minute, and by its offsets a healthy sink would seem that far behind. */
    private final Interval commits = new Interval(Duration.ofMillis(500));

    /** A commit holds every partition, so a task with very many reports its watermarks less often. */
    private static final long REPORT_MILLIS_PER_PARTITION = 5;

    private final SinkMetrics metrics = new SinkMetrics();
    private final Revocations revocations = new Revocations();
    private final SinkSettings settings;
    private final SinkTaskContext context;
    private final SinkEventReader reader;
    private final WriteBehind behind;
    private final AssignedTopics assignment;
    private final OutcomeRecorder outcomes;
    private final @Nullable WorkerAccess worker;
    private final @Nullable PollBudget budget;
    private final @Nullable CopyKeeper keeper;
    private final @Nullable SetAsideCommits setAsideCommits;
    private final @Nullable WatermarkKeeper watermarks;
    private boolean hasNews;
    private boolean hasNewWatermarks;
    private long committedAt;

    /** Why the whole target is unavailable; empty if it is not. */
    private String outage = "";

    private long failedAt;

    public PollProcessor(
            SinkSettings settings,
            SinkTaskContext context,
            Supplier<TargetWriter> writers,
            Supplier<@Nullable TargetStore> stores,
            Supplier<@Nullable WatermarkStore> watermarkStores,
            CopyKeeper.@Nullable Maker ownKeeper) {
        this.settings = settings;
        this.context = context;
        reader = new SinkEventReader(settings.maskedFields());
        behind = new WriteBehind(writers);
        worker = ReflectiveWorkerAccess.of(context, settings.given());
        if (!(context instanceof WorkerAccess)) {
            ConsumerDefaults.apply(context, settings.given());
        }
        budget = PollBudget.of(context);
        assignment = new AssignedTopics(worker, settings.retryBackoff());
        TargetStore store = stores.get();
        Healer healer = worker == null || store == null
                ? null
                : new Healer(assignment, worker, store, () -> Objects.requireNonNull(stores.get()), settings, metrics);
        keeper = ownKeeper == null ? healer : ownKeeper.make(assignment, required(worker), metrics);
        setAsideCommits = worker == null || keeper != null ? null : new SetAsideCommits(assignment, worker);
        WatermarkStore marks = store != null ? store : watermarkStores.get();
        TaskNumber number = TaskNumber.in(settings.given()).orElse(null);
        watermarks = worker == null || number == null || ownKeeper != null
                ? null
                : new WatermarkKeeper(assignment, worker, healer, marks, settings, metrics, number);
        outcomes = new OutcomeRecorder(
                assignment, keeper, settings.toleratesErrors() ? context.errantRecordReporter() : null, metrics);
        if (!settings.given().containsKey("errors.retry.timeout")) {
            ReflectiveWorkerAccess.retryConversionsForever(context);
        }
        Undecodable.passOnThisThread(!settings.toleratesErrors());
        TableStop.passOnThisThread(true);
        metrics.register(context);
    }

    private static WorkerAccess required(@Nullable WorkerAccess worker) {
        if (worker == null) {
            throw new ConnectException(
                    "This sink must move its task's consumer, which this runtime hides. Run it on Apache Kafka Connect 3.9 or later.");
        }
        return worker;
    }

    public void open(Collection<TopicPartition> partitions) {
        assignment.open(partitions, context);
        if (keeper != null) {
            keeper.open(partitions);
        }
        if (setAsideCommits != null) {
            setAsideCommits.open(partitions);
        }
        context.timeout(IDLE_POLL_MILLIS);
    }

    /** If it throws {@link RetriableException}, it has taken none of the records. */
    public void put(Collection<SinkRecord> polled) {
        Collection<SinkRecord> records = revocations.own(polled);
        metrics.register(context);
        if (budget != null) {
            budget.renew();
        }
        boolean wasBusy = behind.isBusy() || !records.isEmpty();
        try {
            write(records, wasBusy);
        } catch (TargetUnavailableException e) {
            revocations.refused(records);
            throw backOff(String.valueOf(e.getMessage()));
        }
        revocations.accepted(records);
        assignment.seek(context, now());
        if (!outage.isEmpty()
                && Interval.hasElapsed(Duration.ofMillis(metrics.backoff.get() + QUIET_MILLIS), failedAt, now())) {
            endOutage();
        }
        hasNewWatermarks |= watermarks != null && watermarks.step(behind::firstUnfinished, wasBusy, behind.isBusy());
        if ((hasNews || (hasNewWatermarks && isReportDue())) && commits.tick(now())) {
            context.requestCommit();
            committedAt = now();
            hasNews = false;
            hasNewWatermarks = false;
        }
        // The next put must come soon even if no record does: to take an outcome or a watermark, or to check the
        // target.
        context.timeout(behind.isBusy() ? BACKLOG_POLL_MILLIS : IDLE_POLL_MILLIS);
    }

    private boolean isReportDue() {
        long partitions = assignment.all().stream()
                .mapToLong(assigned -> assigned.cursors.size())
                .sum();
        return Interval.hasElapsed(Duration.ofMillis(REPORT_MILLIS_PER_PARTITION * partitions), committedAt, now());
    }

    private void write(Collection<SinkRecord> records, boolean isBusy) {
        hasNews |= isBusy;
        assignment.offer(records);
        if (setAsideCommits != null) {
            setAsideCommits.load();
        }
        if (keeper != null && keeper.isDue(isBusy)) {
            behind.finish(this::take);
            keeper.check();
            hasNews = true;
        }
        List<PartitionCursor> due = worker == null ? List.of() : assignment.dueForRetry(now());
        if (!due.isEmpty()) {
            behind.finish(this::take);
            due.forEach(PartitionCursor::retrySetAside);
        }
        if (keeper != null) {
            keeper.holdBack();
        }
        PolledBatch batch = new PolledBatch(assignment.admit(), reader, behind.needsEveryVersion(), settings);
        batch.writes().forEach(events -> claim(events, batch));
        behind.write(batch, keeper != null && batch.writes().stream().anyMatch(keeper::creates), outcome -> {
            take(outcome);
            // An earlier poll of these is read again, and this one must not overtake it.
            batch.abandon(outcome.firstOffsets().keySet().stream()
                    .filter(partition -> outcome.blocked().containsKey(partition.topic()))
                    .toList());
        });
    }

    private void claim(List<SinkEvent> events, PolledBatch batch) {
        AssignedTopic assigned =
                Objects.requireNonNull(assignment.get(events.get(0).topic()));
        try {
            if (keeper == null || (!assigned.isWaiting() && keeper.claim(events))) {
                return;
            }
        } catch (TableBlockedException e) {
            assigned.block(String.valueOf(e.getMessage()), batch.firstOffsets(), now());
        }
        assigned.defer(now());
        assigned.cursors.values().forEach(PartitionCursor::putBack);
        batch.abandon(assigned.partitions());
    }

    private void take(PolledBatch.Outcome outcome) {
        outcomes.take(outcome, now());
        if (!outcome.firstOffsets().isEmpty()) {
            endOutage();
        }
    }

    private RetriableException backOff(String reason) {
        if (keeper != null) {
            keeper.outage();
        }
        outage = reason;
        failedAt = now();
        long pause =
                Math.max(settings.retryBackoff().toMillis(), Math.min(2 * metrics.backoff.get(), LONGEST_PAUSE_MILLIS));
        metrics.backoff.set(pause);
        metrics.retries.incrementAndGet();
        context.requestCommit();
        context.timeout(pause);
        return new RetriableException(reason + " Trying again in " + pause + " ms.");
    }

    private void endOutage() {
        outage = "";
        metrics.backoff.set(0);
        hasNews = true;
    }

    private long now() {
        return worker == null ? System.currentTimeMillis() : worker.millis();
    }

    public Map<TopicPartition, OffsetAndMetadata> committable(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(handedOver);
        revocations.holdBack(offsets);
        behind.holdBack(offsets);
        assignment.annotate(offsets, outage);
        if (keeper != null) {
            keeper.limit(offsets);
        }
        if (setAsideCommits != null) {
            setAsideCommits.addTo(offsets);
        }
        assignment.report(metrics);
        return offsets;
    }

    public void close(Collection<TopicPartition> partitions) {
        Set<TopicPartition> unfinished = behind.abandon(partitions);
        if (keeper != null) {
            keeper.close(partitions, unfinished);
        }
        assignment.close(partitions);
        revocations.revoke(partitions, unfinished);
        assignment.report(metrics);
    }

    public void stop() {
        Undecodable.passOnThisThread(false);
        TableStop.passOnThisThread(false);
        behind.close();
        if (keeper != null) {
            keeper.stop();
        }
        if (watermarks != null) {
            watermarks.stop();
        }
        if (worker != null) {
            worker.close();
        }
    }
}
