package io.tailrace.pipeline.publish;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.Origin;
import io.tailrace.events.StandIn;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends change events and control records. It makes a table's topic and registers its schemas whenever the definition is
 * new. A call that throws {@link UnavailableException} has sent no change. Not thread-safe.
 */
public final class ChangePublisher {
    /** An operator may have fixed the cause of a refusal. */
    private static final Duration RETRY_REFUSED = Duration.ofSeconds(10);

    public sealed interface Outcome {}

    public record Sent(int bytes) implements Outcome {}

    /** Kafka or the registry takes no change of the table. */
    public record Refused(TableDefinition table, String reason, long at) implements Outcome, Route {}

    /**
     * This change cannot be sent, and must be parked after its {@linkplain #sendStandIn stand-in}.
     *
     * @param oversized its record, if only the size is at fault
     */
    public record Unfit(
            String reason,
            @Nullable ProducerRecord<byte[], byte[]> oversized,
            @Nullable ProducerRecord<byte[], byte[]> standIn)
            implements Outcome {}

    private sealed interface Route {
        TableDefinition table();
    }

    private record Open(TableDefinition table, String topic, ChangeWriter writer) implements Route {}

    private final PipelineSettings settings;
    private final Topics topics;
    private final Outbox<?> outbox;
    private final ForbiddenTopics forbidden;
    private final InstantSource clock;
    private final int maxBytes;
    private final Map<TableName, Route> routes = new HashMap<>();

    public ChangePublisher(
            PipelineSettings settings,
            Topics topics,
            Outbox<?> outbox,
            ForbiddenTopics forbidden,
            InstantSource clock) {
        this.settings = settings;
        this.topics = topics;
        this.outbox = outbox;
        this.forbidden = forbidden;
        this.clock = clock;
        this.maxBytes = topics.maxEventBytes();
        // A new topic may take a producer's later batch first. It then refuses the earlier one until that expires, in
        // minutes.
        outbox.abortBy(topics.afterRemake(), "a change topic has been made again");
    }

    /** @throws UnknownFieldException if the change is newer than the definition */
    public Outcome publish(TableDefinition table, Change change, Origin origin) {
        Route route = route(table);
        if (!(route instanceof Open open)) {
            return (Refused) route;
        }
        long now = clock.millis();
        Function<Change, EncodedRecord> writer = each -> open.writer().write(each, origin, now);
        int partition = ChangePartitioner.partition(change.key().raw().array(), topics.partitions());
        EncodedRecord event;
        try {
            event = writer.apply(change);
        } catch (SchemaRejectedException e) {
            return refuse(table, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            if (e instanceof UnknownFieldException || !ChangeWriter.isBadValue(e)) {
                throw e;
            }
            StandIn standIn = StandIn.ofMisfit(change, writer, maxBytes, now);
            // The message may quote the value.
            return new Unfit(
                    "a value does not fit its column's type (" + e.getClass().getSimpleName() + "); write it again",
                    null,
                    standIn == null ? null : standIn.record(open.topic(), partition));
        }
        var record = new ProducerRecord<>(open.topic(), partition, event.key(), event.value());
        int size = event.size();
        if (size > maxBytes) {
            StandIn standIn = StandIn.of(change, writer, size, maxBytes, now);
            return new Unfit(
                    "its event of " + size + " bytes is over " + PipelineSettings.MAX_EVENT_BYTES + " (" + maxBytes
                            + "); raise that",
                    record,
                    standIn == null ? null : standIn.record(open.topic(), partition));
        }
        outbox.send(record);
        return new Sent(size);
    }

    /** So that no later change overtakes the parked one unnoticed. */
    public void sendStandIn(Unfit change) {
        if (change.standIn() != null) {
            outbox.send(change.standIn());
        }
    }

    public void broadcast(ControlRecord record) {
        record.records(topics.names(), topics.partitions()).forEach(outbox::send);
    }

    /** Why no change to the table can be sent now. */
    public Optional<String> refusal(TableDefinition table) {
        return route(table) instanceof Refused refused ? Optional.of(refused.reason()) : Optional.empty();
    }

    /** For a table whose topic and subjects may be deleted while it is not captured. A refusal stays until its retry. */
    public void forget(TableName table) {
        if (routes.get(table) instanceof Open) {
            routes.remove(table);
        }
    }

    private Route route(TableDefinition table) {
        Route route = routes.get(table.name());
        boolean isStale =
                route instanceof Refused refused && Interval.hasElapsed(RETRY_REFUSED, refused.at(), clock.millis());
        return route == null || isStale || !route.table().equals(table) ? open(table) : route;
    }

    private Route open(TableDefinition table) {
        TableName name = table.name();
        try {
            String topic = topics.ensureChangeTopic(name.keyspace(), name.table());
            if (forbidden.contains(topic)) {
                return refuse(table, "Kafka does not let this client write to " + topic + ". Grant that permission.");
            }
            Open open =
                    new Open(table, topic, new ChangeWriter(settings.registry(), settings.topicPrefix(), topic, table));
            open.writer().prepareKeys();
            broadcast(ControlRecord.ChangeTopic.ensured(topics, name));
            routes.put(name, open);
            return open;
        } catch (SchemaRejectedException | SetupException e) {
            return refuse(table, String.valueOf(e.getMessage()));
        }
    }

    private Refused refuse(TableDefinition table, String reason) {
        Refused refused = new Refused(table, reason, clock.millis());
        routes.put(table.name(), refused);
        return refused;
    }
}
