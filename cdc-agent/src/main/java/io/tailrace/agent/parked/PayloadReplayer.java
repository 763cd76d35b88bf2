package io.tailrace.agent.parked;

import static java.util.Objects.requireNonNull;

import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.agent.publish.Parking;
import io.tailrace.agent.publish.Publisher;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Publishes what an agent parked, under today's schema and settings. */
public final class PayloadReplayer {
    private static final InstantSource CLOCK = InstantSource.system();

    private final LocalNode node;
    private final Publisher publisher;
    private final Set<UUID> resynced = new HashSet<>();

    private PayloadReplayer(LocalNode node, Publisher publisher) {
        this.node = node;
        this.publisher = publisher;
    }

    public static PayloadReplayer on(AgentSettings settings, NodeSession session, Topics topics, Outbox<?> outbox) {
        LocalNode node = LocalNode.inspect(settings, session, CLOCK);
        return new PayloadReplayer(
                node,
                new Publisher(
                        node,
                        settings.pipeline(),
                        topics,
                        outbox,
                        OutageWaiter.notWaitedFor(),
                        new ForbiddenTopics(CLOCK)));
    }

    /** Returns why it must stay parked, or null if all of it has been sent or is needless. */
    public @Nullable String replay(Parked parked, byte[] bytes) {
        ParkedPayload payload = ParkedPayload.parse(bytes);
        TableCapture capture = node.captures().all().get(new TableName(parked.keyspace(), parked.table()));
        if (capture != null && isSuperseded(payload, capture)) {
            return null;
        }
        String refusal = send(payload);
        if (refusal == null && capture != null) {
            resyncIfAged(parked, capture);
        }
        return refusal;
    }

    /** Whether its table is gone, or this node has since published all that it holds of it. */
    private boolean isSuperseded(ParkedPayload payload, TableCapture capture) {
        return payload.position().node().equals(node.id())
                && payload.content() instanceof ParkedPayload.Decoded decoded
                && capture.generation() > decoded.generation()
                && capture.stage() instanceof TableCapture.Done;
    }

    /** The tombstone that should hide so old a write may have been purged. */
    private void resyncIfAged(Parked parked, TableCapture capture) {
        TableLayout layout = node.catalog().layouts().get(capture.tableId());
        if (layout != null
                && parked.time()
                        .plusSeconds(layout.definition().gcGraceSeconds())
                        .isBefore(CLOCK.instant())
                && resynced.add(capture.tableId())) {
            publisher.broadcast(new ControlRecord.Resync(
                    layout.definition().name(),
                    capture.tableId(),
                    capture.generation() + 1,
                    "a change was replayed after gc_grace_seconds"));
        }
    }

    private @Nullable String send(ParkedPayload payload) {
        if (payload.content() instanceof ParkedPayload.Decoded decoded) {
            return replayChange(decoded, payload.position());
        }
        if (payload.content() instanceof ParkedPayload.OnNode bytes && bytes.damaged()) {
            return "damaged bytes cannot be replayed; other replicas have published their copies, so discard it";
        }
        if (!payload.position().node().equals(node.id())) {
            return "only node " + payload.position().node() + " can place it in its log; replay it there";
        }
        if (payload.content() instanceof ParkedPayload.Mutation mutation) {
            return replayMutation(mutation.body().buffer(), payload.position());
        }
        Path file = Parking.withheldFile(node.stateDir(), payload.position());
        try {
            return replayMutation(ByteBuffer.wrap(Files.readAllBytes(file)), payload.position());
        } catch (IOException e) {
            return "its bytes are missing from " + file.getParent() + "; restore them, or discard it";
        }
    }

    private @Nullable String replayChange(ParkedPayload.Decoded decoded, ChangePosition position) {
        TableLayout layout = node.catalog().layouts().get(decoded.table());
        if (layout == null || !layout.isCaptured()) {
            return "its table is dropped or no longer captured; capture it again, or discard this";
        }
        // What was concealed must not pass for an empty value now.
        TableDefinition table = layout.definition();
        Set<String> excluded = new HashSet<>(table.excluded());
        excluded.addAll(decoded.concealed());
        try {
            return publisher.publish(table.excluding(excluded), decoded.change(), position, decoded.generation());
        } catch (UnknownFieldException e) {
            return e.getMessage() + "; wait for schema agreement";
        }
    }

    private @Nullable String replayMutation(ByteBuffer body, ChangePosition position) {
        long segment = requireNonNull(SegmentName.parse(position.file())).id();
        List<String> refusals = new ArrayList<>();
        var outcome = MutationDecoder.decode(body, node.catalog().layouts(), (table, change) -> {
            long generation = node.captures().generationOf(table.definition(), segment, position.offset());
            String refusal = generation == Generation.NONE
                    ? null
                    : publisher.publish(table.definition(), change, position, generation);
            if (refusal != null) {
                refusals.add(refusal);
            }
        });
        if (outcome instanceof MutationDecoder.Stuck stuck) {
            return "it still cannot be decoded, as " + stuck.problem();
        }
        return refusals.isEmpty() ? null : refusals.get(0);
    }
}
