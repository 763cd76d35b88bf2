package io.tailrace.scylla.publish;

import static java.util.Objects.requireNonNull;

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
import io.tailrace.pipeline.parked.ParkedChange;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.offsets.StoredOffset;
import io.tailrace.scylla.task.TableRefusedException;
import io.tailrace.support.errors.SetupException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Encodes changes and control records as an agent does. */
public final class TaskPublisher {

    private record Route(TableDefinition table, String topic, ChangeWriter writer) {}

    private final PipelineSettings settings;
    private final Topics topics;
    private final ConnectOutbox outbox;
    private final TaskParking parking;
    private final InstantSource clock;

    private final Map<TableName, Route> routes = new HashMap<>();

    public TaskPublisher(
            PipelineSettings settings, Topics topics, ConnectOutbox outbox, TaskParking parking, InstantSource clock) {
        this.settings = settings;
        this.topics = topics;
        this.outbox = outbox;
        this.parking = parking;
        this.clock = clock;
    }

    /** Makes the topic and registers the schemas when a definition is new. It throws if Kafka or the registry will not. */
    public void prepare(TableDefinition table) {
        Route route = routes.get(table.name());
        if (route != null && route.table().equals(table)) {
            return;
        }
        try {
            String topic = topics.ensureChangeTopic(
                    table.name().keyspace(), table.name().table());
            routes.put(
                    table.name(),
                    new Route(
                            table, topic, new ChangeWriter(settings.registry(), settings.topicPrefix(), topic, table)));
        } catch (SetupException | SchemaRejectedException e) {
            throw new TableRefusedException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Its topic and subjects may be deleted while it is not captured. */
    public void forget(TableName table) {
        routes.remove(table);
    }

    /** Sends a change under the definition last prepared. The place names it for good, without its values. */
    public void publish(TableName table, Change change, Origin origin, String place) {
        Route route = requireNonNull(routes.get(table));
        EncodedRecord event;
        try {
            event = route.writer().write(change, origin, clock.millis());
        } catch (UnknownFieldException e) {
            throw e;
        } catch (RuntimeException e) {
            if (!ChangeWriter.isBadValue(e)) {
                throw e;
            }
            // The message may quote the value.
            parking.parkUnreadable(
                    table,
                    place,
                    "a value does not fit its column's type (" + e.getClass().getSimpleName() + ")");
            return;
        }
        int partition = ChangePartitioner.partition(change.key().raw().array(), topics.partitions());
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(route.topic(), partition, event.key(), event.value());
        if (event.size() <= settings.maxEventBytes()) {
            outbox.send(record);
            return;
        }
        List<Change> pieces = change instanceof Change.RowChange write ? write.byColumn() : List.of();
        if (pieces.size() > 1) {
            // A row that is parked whole would be confirmed by no snapshot, and a resync would delete it.
            for (int i = 0; i < pieces.size(); i++) {
                publish(table, pieces.get(i), origin, place + "/" + i);
            }
        } else {
            long now = clock.millis();
            StandIn standIn = StandIn.of(
                    change,
                    smaller -> route.writer().write(smaller, origin, now),
                    event.size(),
                    settings.maxEventBytes(),
                    now);
            if (standIn != null) {
                outbox.send(standIn.record(route.topic(), partition));
            }
            parking.park(
                    table,
                    place,
                    "its event of " + event.size() + " bytes is over " + PipelineSettings.MAX_EVENT_BYTES + " ("
                            + settings.maxEventBytes() + "); raise that",
                    ParkedChange.payload(record));
        }
    }

    public void broadcast(ControlRecord record) {
        record.records(topics.names(), topics.partitions()).forEach(outbox::send);
    }

    public void store(TableName table, int slice, @Nullable SliceCheckpoint checkpoint) {
        outbox.store(
                topics.names(),
                StoredOffset.partition(table, slice),
                checkpoint == null ? null : StoredOffset.of(checkpoint));
    }

    /** Asks Kafka where each partition of the table's topic ends. */
    public List<Long> ends(TableName table) {
        return topics.offsets().ends(requireNonNull(routes.get(table)).topic());
    }
}
