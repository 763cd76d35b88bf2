package io.tailrace.sink.common;

import io.tailrace.pipeline.topics.SinkNote;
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
final class Pipeline {
    private final RowEventReader reader;
    private final Retries retries = new Retries();
    private final SinkSettings settings;
    private final WriteBehind behind;
    private final Feeds feeds;
    private final @Nullable Worker worker;
    private final @Nullable Healer healer;
    private final Outcomes outcomes;
    private final Outage outage;

    Pipeline(
            SinkSettings settings,
            WriteBehind behind,
            Feeds feeds,
            @Nullable Worker worker,
            @Nullable Healer healer,
            Outcomes outcomes,
            Outage outage) {
        this.outage = outage;
        this.settings = settings;
        this.reader = new RowEventReader(settings.maskedFields());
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
    boolean put(Collection<SinkRecord> records, SinkTaskContext context) {
        boolean hasNews = behind.isBusy() || !records.isEmpty();
        feeds.offer(records);
        try {
            if (healer != null && healer.isDue(hasNews)) {
                behind.finish(this::take);
                healer.check();
                hasNews = true;
            }
            List<Cursor> due = worker == null ? List.of() : retries.due(feeds, now());
            if (!due.isEmpty()) {
                behind.finish(this::take);
                due.forEach(Cursor::retrySetAside);
            }
            if (healer != null) {
                healer.holdBack();
            }
            Delivery delivery = new Delivery(feeds.admit(), reader, behind.needsEveryVersion(), settings);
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

    private void claim(List<RowEvent> events, Delivery delivery) {
        Feed feed = Objects.requireNonNull(feeds.feed(events.get(0).record().originalTopic()));
        try {
            if (healer == null || (!feed.isWaiting() && healer.claim(events))) {
                return;
            }
        } catch (TableBlockedException e) {
            feed.block(String.valueOf(e.getMessage()), delivery.firstOffsets(), now());
        }
        feed.defer(now());
        feed.cursors.values().forEach(Cursor::putBack);
        delivery.abandon(
                feed.cursors.values().stream().map(cursor -> cursor.partition).toList());
    }

    private void take(Delivery.Outcome outcome) {
        outcomes.take(outcome, now());
        if (!outcome.firstOffsets().isEmpty()) {
            outage.end();
        }
    }

    private long now() {
        return worker == null ? System.currentTimeMillis() : worker.millis();
    }

    boolean isBusy() {
        return behind.isBusy();
    }

    void open(Collection<TopicPartition> partitions, SinkTaskContext context) {
        feeds.open(partitions, context);
        if (healer != null) {
            healer.open(partitions);
        }
    }

    Map<TopicPartition, OffsetAndMetadata> committable(Map<TopicPartition, OffsetAndMetadata> handedOver) {
        return feeds.annotate(behind.committable(handedOver), outage.reason());
    }

    List<List<SinkNote>> notes() {
        return feeds.notes();
    }

    /** Returns those of the partitions that had something unfinished. */
    Set<TopicPartition> close(Collection<TopicPartition> partitions) {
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

    void stop() {
        behind.close();
        if (healer != null) {
            healer.stop();
        }
        if (worker != null) {
            worker.close();
        }
    }
}
