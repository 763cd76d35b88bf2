package io.tailrace.scylla.task;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedChange;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.publish.ChangePublisher;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.publish.ParkedWriter;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.metrics.ThrottledLog;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;

/**
 * All that one task writes to Kafka, but for its offsets. It has a producer of its own, because Connect fails the whole
 * task when Kafka refuses the worker's producer one topic. Unless a method says otherwise, it is for the task's thread.
 */
public final class TaskPublisher implements AutoCloseable {
    private final PipelineSettings settings;
    private final Topics topics;
    private final SourceMetrics metrics;
    private final Outbox<Runnable> outbox;
    private final ChangePublisher changes;
    private final ParkedWriter parked;

    public TaskPublisher(
            PipelineSettings settings,
            Topics topics,
            ForbiddenTopics forbidden,
            SourceMetrics metrics,
            InstantSource clock) {
        this.settings = settings;
        this.topics = topics;
        this.metrics = metrics;
        this.outbox = new Outbox<>(KafkaClients.pluginProducer(settings));
        this.changes = new ChangePublisher(settings, topics, outbox, forbidden, clock);
        this.parked = new ParkedWriter(Parked.Stage.SOURCE, topics, outbox, new ThrottledLog(clock), clock);
    }

    /** Makes the topic and registers the schemas when a definition is new. It throws if Kafka or the registry will not. */
    public void prepare(TableDefinition table) {
        changes.refusal(table).ifPresent(reason -> {
            throw new TableRefusedException(reason);
        });
    }

    public void forget(TableName table) {
        changes.forget(table);
    }

    /** Throws as {@link #prepare} does. The place names the change for good, without its values. */
    public void publish(TableDefinition table, Change change, Origin origin, String place) {
        ChangePublisher.Outcome outcome = changes.publish(table, change, origin);
        if (outcome instanceof ChangePublisher.Refused refused) {
            throw new TableRefusedException(refused.reason());
        }
        if (!(outcome instanceof ChangePublisher.Unfit unfit)) {
            return;
        }
        List<Change> pieces = change instanceof Change.RowChange write ? write.byColumn() : List.of();
        if (pieces.size() > 1) {
            // A row that is parked whole would be confirmed by no snapshot, and a resync would delete it.
            for (int i = 0; i < pieces.size(); i++) {
                publish(table, pieces.get(i), origin, place + "/" + i);
            }
        } else {
            changes.sendStandIn(unfit);
            byte[] payload = unfit.oversized() == null ? new byte[0] : ParkedChange.payload(unfit.oversized());
            park(table.name(), place, unfit.reason(), payload);
        }
    }

    public void park(TableName table, String place, String reason, byte[] payload) {
        parked.park(table, table + "/" + place, reason, payload);
        metrics.parked.incrementAndGet();
    }

    /** Removes the table's parked entries from before a time that hold no change. Any thread may call it. */
    public void discardEmptyParked(TableName table, long before) {
        Predicate<Parked> isOld = entry -> entry.stage() == Parked.Stage.SOURCE
                && table.equals(new TableName(entry.keyspace(), entry.table()))
                && entry.time().toEpochMilli() < before;
        try (ParkedTopic topic = new ParkedTopic(settings)) {
            topic.forEachPage(isOld, entries -> {
                try (Outbox<?> own = new Outbox<>(KafkaClients.pluginProducer(settings))) {
                    entries.stream()
                            .filter(entry -> entry.bytes() == 0)
                            .forEach(entry -> topic.tombstones(entry).forEach(own::send));
                    own.flush();
                }
            });
        }
    }

    public void broadcast(ControlRecord record) {
        changes.broadcast(record);
    }

    /** Upholds <b>Acknowledged first</b>: actions run in order, each once Kafka has every record that was sent before it. */
    public void afterAcknowledged(Runnable action) {
        outbox.seal(action);
    }

    /** @throws KafkaException if Kafka did not take a record. No later action ever runs. */
    public void runDueActions() {
        for (Runnable next = outbox.nextAcknowledged(); next != null; next = outbox.nextAcknowledged()) {
            next.run();
        }
        outbox.requireNoFailure();
        parked.log().logDue();
    }

    /** Asks Kafka where each partition of the table's topic ends. Any thread may call it. */
    public List<Long> ends(TableName table) {
        return topics.offsets().ends(topics.names().changes(table));
    }

    @Override
    public void close() {
        outbox.close();
    }
}
