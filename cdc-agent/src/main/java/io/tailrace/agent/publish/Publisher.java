package io.tailrace.agent.publish;

import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.publish.ChangePublisher;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Sends this node's changes without their excluded values, and waits for servers that are unavailable. */
public final class Publisher {
    private final LocalNode node;
    private final String nodeId;
    private final OutageWaiter outages;
    private final ChangePublisher changes;

    public Publisher(
            LocalNode node,
            PipelineSettings settings,
            Topics topics,
            Outbox<?> outbox,
            OutageWaiter outages,
            ForbiddenTopics forbidden) {
        this.node = node;
        this.nodeId = node.id().toString();
        this.outages = outages;
        this.changes = new ChangePublisher(settings, topics, outbox, forbidden, InstantSource.system());
    }

    /**
     * Sends the change, or returns why it cannot be sent.
     *
     * @throws UnknownFieldException if the change is newer than the definition
     */
    public @Nullable String publish(TableDefinition table, Change change, ChangePosition position, long generation) {
        Change concealed = node.secret().get().conceal(table, change);
        ChangePublisher.Outcome outcome =
                outages.await(() -> changes.publish(table, concealed, origin(position, generation)));
        if (outcome instanceof ChangePublisher.Sent sent) {
            node.counters().published(table.name(), position.isInSnapshot(), sent.bytes());
            return null;
        }
        if (outcome instanceof ChangePublisher.Unfit unfit) {
            changes.sendStandIn(unfit);
            return unfit.reason();
        }
        return ((ChangePublisher.Refused) outcome).reason();
    }

    private Origin origin(ChangePosition position, long generation) {
        String from =
                position.node().equals(node.id()) ? nodeId : position.node().toString();
        return new Origin(
                node.cluster(), from, position.file(), position.offset(), generation, position.isInSnapshot());
    }

    /** Why no change to the table can be sent now; null if they can. */
    public @Nullable String refusal(TableDefinition table) {
        return outages.await(() -> changes.refusal(table)).orElse(null);
    }

    /** Has the table's topic and schemas looked for again before its next change. */
    public void forgetRoute(TableDefinition table) {
        changes.forget(table.name());
    }

    public void broadcast(ControlRecord record) {
        changes.broadcast(record);
    }
}
