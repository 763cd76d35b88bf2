package io.tailrace.agent.parked;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.NodePublisher;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Publishes what an agent parked, under the current schema and settings. */
public final class PayloadReplayer {
    private static final InstantSource CLOCK = InstantSource.system();

    private final LocalNode node;
    private final NodePublisher publisher;
    private final Set<UUID> resynced = new HashSet<>();

    private PayloadReplayer(LocalNode node, NodePublisher publisher) {
        this.node = node;
        this.publisher = publisher;
    }

    public static PayloadReplayer on(AgentSettings settings, NodeSession session, Topics topics, Outbox<?> outbox) {
        LocalNode node = LocalNode.inspect(settings, session, CLOCK);
        return new PayloadReplayer(
                node, new NodePublisher(node, settings.pipeline(), topics, outbox, OutageWaiter.notWaitedFor()));
    }

    /** Returns why it must stay parked, or null if all of it has been sent or is needless. */
    public @Nullable String replay(Parked parked, ParkedPayload payload) {
        if (!(payload.content() instanceof ParkedPayload.Decoded decoded)) {
            return "it cannot be decoded; the agent that parked it resyncs, and then removes it";
        }
        TableCapture capture = node.captures().all().get(new TableName(parked.keyspace(), parked.table()));
        if (capture != null
                && payload.position().node().equals(node.id())
                && capture.supersedes(decoded.generation())) {
            return null;
        }
        String refusal = send(decoded, payload.position());
        if (refusal == null && capture != null) {
            resyncIfAged(parked, capture);
        }
        return refusal;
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

    private @Nullable String send(ParkedPayload.Decoded decoded, ChangePosition position) {
        TableLayout layout = node.catalog().layouts().get(decoded.table());
        if (layout == null || !layout.isCaptured()) {
            return "its table is dropped or not captured; the agent that parked it removes it";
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
}
