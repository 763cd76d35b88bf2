package io.tailrace.sink.iceberg.task;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.healing.ReplayReasons;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.commit.CommitRequest;
import io.tailrace.sink.iceberg.commit.PendingRows;
import io.tailrace.sink.iceberg.commit.TableCommitter;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.TableState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way of one assignment of a topic into its table: it learns the table's positions, lets rows be written, and has them
 * committed. Whatever goes wrong, it drops the rows that are not committed, and learns the positions anew.
 */
final class TopicLane {
    private static final Logger LOG = LoggerFactory.getLogger(TopicLane.class);

    private record Job(CommitRequest request, CompletableFuture<TableCommitter.Answer> answer) {}

    final AssignedTopic assigned;
    final LaneBuffer buffer = new LaneBuffer();
    private final TableJobs jobs;
    private final TaskTools tools;
    private final LaneSchedule schedule;
    private final Set<Integer> uncommitted;

    /** By partition, the offset before which the table has every event for good. */
    private final Map<Integer, Long> durable = new HashMap<>();

    private @Nullable Reading reading;
    private @Nullable Job job;
    private @Nullable TableState state;
    private boolean hasAnswered;

    /** @param uncommitted those of its partitions that have no offset in Kafka */
    TopicLane(AssignedTopic assigned, Set<Integer> uncommitted, TableJobs jobs, TaskTools tools) {
        this.assigned = assigned;
        this.uncommitted = new HashSet<>(uncommitted);
        this.jobs = jobs;
        this.tools = tools;
        this.schedule = new LaneSchedule(tools.settings.commitInterval(), tools.clock.getAsLong());
        schedule.noteActivity(tools.clock.getAsLong());
    }

    boolean isReady() {
        return reading != null;
    }

    boolean isFree() {
        return job == null;
    }

    /** Those of a commit that is under way. */
    int sentKeys() {
        PendingRows rows = job == null ? null : job.request().rows();
        return rows == null ? 0 : rows.keys();
    }

    boolean hasNews() {
        return (job != null && job.answer().isDone())
                || (reading != null && !buffer.failure().isEmpty());
    }

    boolean isStepDue(long now) {
        return schedule.isStepDue(now) || (reading == null && job == null && !schedule.isPaused(now));
    }

    void takeNews(long now) {
        Job done = job;
        if (done != null && done.answer().isDone()) {
            job = null;
            try {
                take(done.request(), done.answer().join(), now);
            } catch (CompletionException e) {
                LOG.debug("Cannot commit {}", assigned.topic, e);
                fail(IcebergFailures.describe(requireNonNull(e.getCause())), now);
            }
        }
        if (reading != null && !buffer.failure().isEmpty()) {
            fail(buffer.failure(), now);
        }
    }

    private void take(CommitRequest request, TableCommitter.Answer answer, long now) {
        if (answer.isStale()) {
            LOG.info(
                    "The table of {} is not as the task left it, so it goes on from the table's positions",
                    assigned.topic);
            reset();
            return;
        }
        TableState next = answer.state();
        if (request.from() == null
                || !Objects.equals(state == null ? null : state.replay(), next == null ? null : next.replay())) {
            schedule.noteActivity(now);
        }
        state = next;
        hasAnswered = true;
        Checkpoint stored = next == null ? Checkpoint.NO_TABLE : next.checkpointOf(request.partitions());
        if (request.from() == null) {
            uncommitted.clear();
            reading = new Reading(assigned, stored, request.facts(), now);
            buffer.open(() -> jobs.newRows(request.facts().partitions(), request.partitions()));
            request.partitions().forEach(partition -> durable.put(partition, 0L));
        }
        // Without a table, no event so far has needed one.
        (next == null && request.to() != null ? request.to() : stored)
                .positions()
                .forEach((partition, position) -> durable.put(partition, position.offset()));
        if (reading != null) {
            reading.settle(stored);
            if (request.to() != null && (request.rows() != null || isIdle(request))) {
                schedule.recovered();
                assigned.healingFailure("");
            }
            if (next != null) {
                jobs.maybeKeepUp(request.partitions(), reading.hasBacklog(), now);
            }
        }
    }

    private static boolean isIdle(CommitRequest request) {
        return requireNonNull(request.to()).positions().entrySet().stream()
                .allMatch(each -> each.getValue().offset()
                        >= requireNonNull(request.facts().spans().get(each.getKey()))
                                .end());
    }

    void fail(String reason, long now) {
        assigned.healingFailure(reason);
        schedule.failed(tools.settings.retryBackoff(), now);
        tools.metrics.retries.incrementAndGet();
        reset();
    }

    private void reset() {
        jobs.discard(buffer.close());
        reading = null;
    }

    /**
     * Nothing may be under way.
     *
     * @param facts null if Kafka does not tell
     * @param log null if the watermark is not to advance
     * @param isFull whether its keys must leave the memory
     */
    void step(@Nullable TopicFacts facts, @Nullable WatermarkLog log, boolean isFull, long now) {
        schedule.stepped(now);
        if (facts == null || !facts.spans().keySet().containsAll(assigned.cursors.keySet())) {
            if (reading == null) {
                fail(ReplayReasons.UNKNOWN_TOPIC, now);
            }
        } else if (reading != null && !facts.id().equals(reading.facts().id())) {
            reset();
        } else if (reading != null) {
            String wait = state == null ? null : ReplayReasons.whyUnfinished(state.replay(), facts);
            reading.observe(facts, wait == null, schedule.slack(), now);
            if (job == null) {
                sendNext(reading, log, isFull, now);
            }
        } else if (job == null) {
            send(CommitRequest.load(facts, assigned.cursors.keySet(), uncommitted));
        }
    }

    private void sendNext(Reading from, @Nullable WatermarkLog log, boolean isFull, long now) {
        boolean leads = from.partitions().contains(0);
        Checkpoint next = from.atCursors();
        // A first fill, and a first watermark, are not kept waiting for the interval's end.
        boolean isDue = next != null
                && (schedule.isCommitDue(now)
                        || ((state != null || buffer.keys() > 0) && from.hasJustCaughtUp(next))
                        || (leads
                                && log != null
                                && state != null
                                && state.replay().done()
                                && state.watermark() == 0
                                && from.marks(log, next).size() == from.facts().partitions()
                                && buffer.keys() == 0));
        if (next != null && (isFull || (isDue && !from.rereads(next)))) {
            PendingRows rows = buffer.take();
            boolean speaks = leads
                    || rows != null
                    || !next.positions().equals(from.sent().positions());
            schedule.committed(now);
            send(from.commit(next, rows, log != null && speaks ? from.marks(log, next) : List.of()));
        } else if (leads || state == null || !state.replay().done()) {
            send(from.check());
        }
    }

    private void send(CommitRequest request) {
        job = new Job(request, jobs.submit(request));
    }

    void limit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        durable.forEach((partition, most) -> offsets.computeIfPresent(
                new TopicPartition(assigned.topic, partition),
                (unused, offset) -> new OffsetAndMetadata(Math.min(most, offset.offset()), offset.metadata())));
    }

    /** For {@code status} and {@code wait}. Those go by the offsets if there is no table, or no watermark can be read. */
    void tell(boolean readsWatermarks) {
        assigned.watermark(
                !readsWatermarks || (hasAnswered && state == null)
                        ? SinkNote.UNTOLD
                        : state == null ? 0 : state.watermark());
        String wait =
                state == null || reading == null ? null : ReplayReasons.whyUnfinished(state.replay(), reading.facts());
        assigned.replaying(
                state == null || state.replay().done()
                        ? ""
                        : state.replay().reason() + (wait == null ? "" : " " + wait));
    }

    /** Empty if there is no table to be behind. 0 stands for no watermark. */
    OptionalLong watermark() {
        if (state == null) {
            return hasAnswered && assigned.problem().isEmpty() ? OptionalLong.empty() : OptionalLong.of(0);
        }
        Map<Integer, Long> times = state.times();
        return assigned.cursors.keySet().stream()
                .mapToLong(partition -> times.getOrDefault(partition, 0L))
                .min();
    }

    /** @param commits whether to commit the rows so far, so that frequent rebalances do not keep a table from getting any */
    CompletableFuture<?> close(boolean commits) {
        PendingRows rows = buffer.close();
        Checkpoint next =
                commits && rows != null && reading != null && buffer.failure().isEmpty() ? reading.atClose() : null;
        if (next != null && reading != null && !reading.rereads(next)) {
            return jobs.submit(reading.commit(next, rows, List.of()));
        }
        jobs.discard(rows);
        return job != null ? job.answer() : CompletableFuture.completedFuture(true);
    }
}
