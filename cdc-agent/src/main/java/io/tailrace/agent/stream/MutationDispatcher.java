package io.tailrace.agent.stream;

import io.tailrace.agent.commitlog.Gap;
import io.tailrace.agent.commitlog.LossRecorder;
import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.decode.KeyspaceChange;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.decode.MutationDecoder.Outcome;
import io.tailrace.agent.decode.MutationDecoder.Plain;
import io.tailrace.agent.decode.MutationDecoder.Stuck;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.Parking;
import io.tailrace.agent.publish.Publisher;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.Truncation;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decodes each entry, and publishes or parks its changes.
 *
 * <p>The schema is checked after the bytes are seen and before they are decoded, so every change is published under a
 * definition at least as new as the one it was written under. The node's schema version trails a change by a moment,
 * so a write to {@code system_schema} in the log, or anything unknown, has the whole schema read again.
 */
final class MutationDispatcher implements EntryHandler {
    private static final Logger LOG = LoggerFactory.getLogger(MutationDispatcher.class);

    private final LocalNode node;
    private final OutageWaiter outages;
    private final Publisher publisher;
    private final Parking parking;
    private final GenerationTracker generations;
    private final LossRecorder loss;
    private @Nullable SegmentName lastSegment;
    private String segmentFile = "";
    private long caughtUpTo;
    private boolean reloadedForTheseEntries;

    MutationDispatcher(
            LocalNode node,
            OutageWaiter outages,
            Publisher publisher,
            Parking parking,
            GenerationTracker generations,
            LossRecorder loss) {
        this.loss = loss;
        this.generations = generations;
        this.node = node;
        this.outages = outages;
        this.publisher = publisher;
        this.parking = parking;
    }

    /** Picks up schema changes that no write follows, and lets go of tables that the unread log cannot mention. */
    void eachSecond(Gap gap, long publishedUpTo) throws IOException {
        caughtUpTo = publishedUpTo;
        generations.eachSecond(checkNode(), outages.await(node.session()::isCdcDisabled), gap, caughtUpTo);
    }

    @Override
    public void beforeEntries() throws IOException {
        generations.beforeEntries(checkNode());
    }

    /** One cheap query, unless the schema has changed. Returns the node's truncations. */
    private Map<UUID, Truncation> checkNode() throws IOException {
        reloadedForTheseEntries = false;
        NodeSession.Status status = outages.await(node.session()::status);
        if (!status.hostId().equals(node.id())) {
            throw new SetupException(node.session() + " is now the node " + status.hostId() + ", and no longer "
                    + node.id() + ". Start the agent again.");
        }
        return node.catalog().isStale(status, caughtUpTo) ? reload() : status.truncations();
    }

    private Map<UUID, Truncation> reload() throws IOException {
        outages.await(() -> node.catalog().reload(caughtUpTo));
        node.history().store();
        reloadedForTheseEntries = true;
        return outages.await(node.session()::status).truncations();
    }

    @Override
    public void mutation(SegmentName segment, long offset, ByteBuffer body) throws IOException {
        ChangePosition position = position(segment, offset);
        int start = body.position();
        Outcome outcome = decode(body, segment, position);
        if (outcome != Plain.DECODED && !reloadedForTheseEntries) {
            generations.beforeEntries(reload());
            outcome = decode(body.position(start), segment, position);
        }
        if (outcome == Plain.SCHEMA_CHANGE) {
            generations.wereUnlogged(
                    KeyspaceChange.unlogged(body.position(start), node.catalog().layouts()));
        } else if (outcome instanceof Stuck stuck) {
            if (stuck.captured() != null) {
                parking.parkMutation(
                        stuck.captured(),
                        body.position(start),
                        position,
                        "a mutation cannot be decoded, as " + stuck.problem());
            } else {
                node.tally()
                        .add(
                                "skipped",
                                total -> LOG.warn(
                                        "Stepped over {} mutations since the start that hold no table known to be captured, the latest at {}: {}",
                                        total,
                                        position,
                                        stuck.problem()));
            }
        }
    }

    /** The name is spelt once for each segment. */
    private ChangePosition position(SegmentName segment, long offset) {
        if (!segment.equals(lastSegment)) {
            lastSegment = segment;
            segmentFile = segment.toString();
        }
        return new ChangePosition(node.id(), segmentFile, offset);
    }

    private Outcome decode(ByteBuffer body, SegmentName segment, ChangePosition position) throws IOException {
        try {
            return MutationDecoder.decode(body, node.catalog().layouts(), new Changes(segment, position));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Takes the changes of one mutation. */
    private final class Changes implements BiConsumer<TableLayout, Change> {
        private final SegmentName segment;
        private final ChangePosition position;
        private int taken;

        Changes(SegmentName segment, ChangePosition position) {
            this.segment = segment;
            this.position = position;
        }

        @Override
        public void accept(TableLayout layout, Change change) {
            TableDefinition table = layout.definition();
            int index = taken++;
            long generation = node.captures().generationOf(table, segment.id(), position.offset());
            String refusal =
                    generation == Generation.NONE ? null : publisher.publish(table, change, position, generation);
            if (refusal != null && publisher.refusal(table) != null) {
                stop(table, refusal);
            } else if (refusal != null) {
                parking.parkChange(table, change, position, generation, index, refusal);
            }
        }

        /** What refuses a table refuses all its changes. Parking them would take its rows to a topic with other readers. */
        private void stop(TableDefinition table, String refusal) {
            try {
                node.captures().refuse(table.name(), refusal);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Nothing tells whose changes the bytes were, so every table is resynced. */
    @Override
    public void damage(SegmentName segment, long offset, String problem, ByteBuffer bytes) throws IOException {
        loss.noteLoss();
        parking.parkDamage(bytes, position(segment, offset), problem);
    }
}
