package io.tailrace.agent.publish;

import io.tailrace.agent.publish.Routes.Open;
import io.tailrace.agent.publish.Routes.Refused;
import io.tailrace.agent.publish.Routes.Route;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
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
import java.time.InstantSource;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends change events and control records. */
public final class Publisher {

    private final LocalNode node;
    private final Topics topics;
    private final Routes routes;
    private final OutageWaiter outages;
    private final Outbox outbox;
    private final InstantSource clock = InstantSource.system();
    private final int maxEventBytes;
    private final String nodeId;

    public Publisher(
            LocalNode node,
            PipelineSettings settings,
            Topics topics,
            Outbox outbox,
            OutageWaiter outages,
            ForbiddenTopics forbidden) {
        this.node = node;
        this.nodeId = node.id().toString();
        this.topics = topics;
        this.routes = new Routes(settings, topics, outages, forbidden, clock);
        this.outages = outages;
        this.outbox = outbox;
        this.maxEventBytes = settings.maxEventBytes();
    }

    /**
     * Sends the change, or returns why it cannot be sent.
     *
     * @throws UnknownFieldException if the change is newer than the definition
     */
    public @Nullable String publish(TableDefinition table, Change change, ChangePosition position, long generation) {
        return send(table, node.secret().get().conceal(table, change), position, generation);
    }

    private @Nullable String send(TableDefinition table, Change change, ChangePosition position, long generation) {
        Route route = routes.route(table);
        if (!(route instanceof Open open)) {
            return ((Refused) route).reason();
        }
        Function<Change, EncodedRecord> writer =
                each -> outages.await(() -> open.writer().write(each, origin(position, generation), clock.millis()));
        int partition = ChangePartitioner.partition(change.key().raw().array(), topics.partitions());
        EncodedRecord event;
        try {
            event = writer.apply(change);
        } catch (SchemaRejectedException e) {
            return routes.refuse(table, String.valueOf(e.getMessage())).reason();
        } catch (UnknownFieldException e) {
            throw e;
        } catch (RuntimeException e) {
            if (!ChangeWriter.isBadValue(e)) {
                throw e;
            }
            maybeSend(StandIn.ofMisfit(change, writer, maxEventBytes, clock.millis()), open, partition);
            // The message may quote the value.
            return "a value does not fit its column's type (" + e.getClass().getSimpleName() + "); write it again";
        }
        int size = event.size();
        if (size > maxEventBytes) {
            maybeSend(StandIn.of(change, writer, size, maxEventBytes, clock.millis()), open, partition);
            return "its event of " + size + " bytes is over " + PipelineSettings.MAX_EVENT_BYTES + " (" + maxEventBytes
                    + "); raise that";
        }
        outbox.send(new ProducerRecord<>(open.topic(), partition, event.key(), event.value()));
        node.counters().published(table.name(), position.isInSnapshot(), size);
        return null;
    }

    private void maybeSend(@Nullable StandIn standIn, Open open, int partition) {
        if (standIn != null) {
            outbox.send(standIn.record(open.topic(), partition));
        }
    }

    private Origin origin(ChangePosition position, long generation) {
        String from =
                position.node().equals(node.id()) ? nodeId : position.node().toString();
        return new Origin(
                node.cluster(), from, position.file(), position.offset(), generation, position.isInSnapshot());
    }

    /** Why no change to the table can be sent now; null if they can. */
    public @Nullable String refusal(TableDefinition table) {
        return routes.route(table) instanceof Refused refused ? refused.reason() : null;
    }

    /** Has the table's topic and schemas looked for again before its next change. */
    public void forgetRoute(TableDefinition table) {
        routes.forget(table);
    }

    public void broadcast(ControlRecord record) {
        record.records(topics.names(), topics.partitions()).forEach(outbox::send);
    }
}
