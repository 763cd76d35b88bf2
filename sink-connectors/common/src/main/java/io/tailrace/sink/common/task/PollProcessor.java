package io.tailrace.sink.common.task;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.assignment.SetAsideRetries;
import io.tailrace.sink.common.healing.Healer;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.common.write.PolledBatch;
import io.tailrace.sink.common.write.WriteBehind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** The way of a poll through a started task: checks of the target, what may be written now, and where to read next. */
public final class PollProcessor {
    private final SinkEventReader reader;
    private final SetAsideRetries retries = new SetAsideRetries();
    private final SinkSettings settings;
    private final WriteBehind behind;
    private final AssignedTopics feeds;
    private final @Nullable WorkerAccess worker;
    private final @Nullable Healer healer;
    private final OutcomeRecorder outcomes;
    private final OutageBackoff outage;

    public PollProcessor(
            SinkSettings settings,
            WriteBehind behind,
            AssignedTopics feeds,
            @Nullable WorkerAccess worker,
            @Nullable Healer healer,
            OutcomeRecorder outcomes,
            OutageBackoff outage) {
        this.outage = outage;
        this.settings = settings;
        this.reader = new SinkEventReader(settings.maskedFields());
        this.behind = behind;
        this.feeds = feeds;
        this.worker = worker;
        this.healer = healer;
        this.outcomes = outcomes;
    }

    /**
     * Returns whether there may be news to commit.
     *
     * @throws RetriableException having taken none of the records
     */
    public boolean put(Collection<SinkRecord> records, SinkTaskContext context) {
        boolean hasNews = behind.isBusy() || !records.isEmpty();
        feeds.offer(records);
        try {
            if (healer != null && healer.isDue(hasNews)) {
                behind.finish(this::take);
                healer.check();
                hasNews = true;
            }
            List<PartitionCursor> due = worker == null ? List.of() : retries.due(feeds, now());
            if (!due.isEmpty()) {
                behind.finish(this::take);
                due.forEach(PartitionCursor::retrySetAside);
            }
            if (healer != null) {
                healer.holdBack();
            }
            PolledBatch delivery = new PolledBatch(feeds.admit(), reader, behind.needsEveryVersion(), settings);
            delivery.writes().forEach(events -> claim(events, delivery));
            boolean mustWait = healer != null && delivery.writes().stream().anyMatch(healer::creates);
            behind.write(delivery, mustWait, this::take);
        } catch (TargetUnavailableException e) {
            if (healer != null) {
                healer.outage();
            }
            long pause = outage.failed(String.valueOf(e.getMessage()), now());
            context.requestCommit();
            context.timeout(pause);
            throw new RetriableException(e.getMessage() + " Trying again in " + pause + " ms.");
        }
        feeds.steer(context, now());
        return outage.endIfQuiet(now()) || hasNews;
    }

    private void claim(List<SinkEvent> events, PolledBatch delivery) {
        AssignedTopic feed =
                Objects.requireNonNull(feeds.feed(events.get(0).record().originalTopic()));
        try {
            if (healer == null || (!feed.isWaiting() && healer.claim(events))) {
                return;
            }
        } catch (TableBlockedException e) {
            feed.block(String.valueOf(e.getMessage()), delivery.firstOffsets(), now());
        }
        feed.defer(now());
        feed.cursors.values().forEach(PartitionCursor::putBack);
        delivery.abandon(
                feed.cursors.values().stream().map(cursor -> cursor.partition).toList());
    }

    private void take(PolledBatch.Outcome outcome) {
        outcomes.take(outcome, now());
        if (!outcome.firstOffsets().isEmpty()) {
            outage.end();
        }
    }

    private long now() {
        return worker == null ? System.currentTimeMillis() : worker.millis();
    }

    public boolean isBusy() {
        return behind.isBusy();
    }

    public void open(Collection<TopicPartition> partitions, SinkTaskContext context) {
        feeds.open(partitions, context);
        if (healer != null) {
            healer.open(partitions);
        }
    }

    public Map<TopicPartition, OffsetAndMetadata> committable(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        return feeds.annotate(behind.committable(handedOver), outage.reason());
    }

    public List<List<SinkNote>> notes() {
        return feeds.notes();
    }

    /** Returns those of the partitions that had something unfinished. */
    public Set<TopicPartition> close(Collection<TopicPartition> partitions) {
        Set<TopicPartition> unfinished = behind.abandon(partitions);
        if (healer != null) {
            healer.close(partitions, unfinished);
        }
        feeds.close(partitions);
        if (healer != null) {
            healer.prune();
        }
        return unfinished;
    }

    public void stop() {
        behind.close();
        if (healer != null) {
            healer.stop();
        }
        if (worker != null) {
            worker.close();
        }
    }
}
