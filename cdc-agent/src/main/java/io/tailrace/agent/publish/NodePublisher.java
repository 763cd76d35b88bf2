package io.tailrace.agent.publish;

import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.publish.ChangePublisher;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.publish.ParkedWriter;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends or parks this node's changes, and waits for servers that are unavailable. Not thread-safe. */
public final class NodePublisher implements ChangeOutput {
    private static final Logger LOG = LoggerFactory.getLogger(NodePublisher.class);

    private final LocalNode node;
    private final String nodeId;
    private final OutageWaiter outages;
    private final ChangePublisher changes;
    private final ParkedWriter parked;
    private final ThrottledLog warnings;

    public NodePublisher(
            LocalNode node,
            PipelineSettings settings,
            Topics topics,
            Outbox<?> outbox,
            OutageWaiter outages,
            ForbiddenTopics forbidden,
            ThrottledLog warnings) {
        this.warnings = warnings;

        this.node = node;
        this.nodeId = node.id().toString();
        this.outages = outages;
        this.changes = new ChangePublisher(settings, topics, outbox, forbidden, InstantSource.system());
        this.parked = new ParkedWriter(Parked.Stage.AGENT, topics, outbox, warnings, InstantSource.system());
    }

    /** For work beside the commit log's thread. */
    public NodePublisher(
            LocalNode node, PipelineSettings settings, Topics topics, Outbox<?> outbox, OutageWaiter outages) {
        this(
                node,
                settings,
                topics,
                outbox,
                outages,
                new ForbiddenTopics(InstantSource.system()),
                new ThrottledLog(InstantSource.system()));
    }

    /** @throws UnknownFieldException if the change is newer than the definition */
    @Override
    public @Nullable String publish(TableDefinition table, Change change, ChangePosition position, long generation) {
        Change concealed = node.secret().get().conceal(table, change);
        ChangePublisher.Outcome outcome =
                outages.await(() -> changes.publish(table, concealed, origin(position, generation)));
        if (outcome instanceof ChangePublisher.Sent sent) {
            node.metrics().published(table.name(), position.isInSnapshot(), sent.bytes());
            return null;
        }
        if (!(outcome instanceof ChangePublisher.Unfit unfit)) {
            return ((ChangePublisher.Refused) outcome).reason();
        }
        changes.sendStandIn(unfit);
        if (unfit.oversized() != null || unfit.standIn() == null) {
            return unfit.reason();
        }
        // No replay would succeed, and the stand-in withholds the row until the value is overwritten.
        warnings.add(
                "invalid " + table.name(),
                total -> LOG.warn(
                        "A row of {} is withheld from the sinks, at {}: {}", table.name(), position, unfit.reason()));
        node.metrics()
                .published(
                        table.name(), position.isInSnapshot(), unfit.standIn().value().length);
        return null;
    }

    private Origin origin(ChangePosition position, long generation) {
        String from =
                position.node().equals(node.id()) ? nodeId : position.node().toString();
        return new Origin(
                node.cluster(), from, position.file(), position.offset(), generation, position.isInSnapshot());
    }

    @Override
    public @Nullable String refusal(TableDefinition table) {
        return outages.await(() -> changes.refusal(table)).orElse(null);
    }

    @Override
    public void park(
            TableDefinition table, Change change, ChangePosition position, long generation, int index, String reason) {
        var content = new ParkedPayload.Decoded(
                table.id(), generation, table.excluded(), node.secret().get().conceal(table, change));
        parked.park(table.name(), position + "/" + index, reason, new ParkedPayload(position, content).toBytes());
        node.metrics().parked(table.name());
    }

    @Override
    public void parkUndecoded(TableName table, ByteBuffer bytes, ChangePosition position, String reason)
            throws IOException {
        Path file = position.withheldFile(node.stateDir());
        Path folder = Files.createDirectories(file.getParent());
        DurableFiles.replace(file, bytes);
        byte[] payload = new ParkedPayload(position, new ParkedPayload.Undecoded(true)).toBytes();
        parked.park(table, position.toString(), reason + "; the bytes are on the node, in " + folder, payload);
        node.metrics().parked(table);
    }

    /** Has the table's topic and schemas looked for again before its next change. */
    public void forgetRoute(TableDefinition table) {
        changes.forget(table.name());
    }

    public void broadcast(ControlRecord record) {
        changes.broadcast(record);
    }
}
