package io.tailrace.agent.stream;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.publish.NodePublisher;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.SelectedTable;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.KeyShare;
import io.tailrace.pipeline.publish.Outbox;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the control topic, and the log, where each of this node's tables stands. */
final class StatusAnnouncer {
    private static final Logger LOG = LoggerFactory.getLogger(StatusAnnouncer.class);

    private final LocalNode node;
    private final NodePublisher publisher;
    private final Outbox<?> outbox;
    private final Map<TableName, ControlRecord.Status> announced = new HashMap<>();
    private @Nullable KeyShare shared;

    StatusAnnouncer(LocalNode node, NodePublisher publisher, Outbox<?> outbox) {
        this.node = node;
        this.publisher = publisher;
        this.outbox = outbox;
    }

    /** Makes the table's topic and registers its schemas, if need be. A refusal of either becomes its obstacle. */
    SelectedTable prepare(SelectedTable table) {
        if (table.obstacle() != null) {
            return table;
        }
        ControlRecord.Status last = announced.get(table.definition().name());
        if (last == null || last.stop() != null) {
            // Both may have been deleted while it was stopped.
            publisher.forgetRoute(table.definition());
        }
        return table.withObstacle(publisher.refusal(table.definition()));
    }

    /**
     * Tells the others what has changed. Kafka has a new generation before any change is sent under it: the reconciler
     * counts on that when it asks for the next. It also has a stop or a new definition before the heartbeat that follows, in every partition.
     */
    void announce(List<ControlRecord.Status> statuses) {
        node.metrics().announced(statuses);
        boolean isUrgent = false;
        for (ControlRecord.Status status : statuses) {
            ControlRecord.Status last = announced.get(status.table().name());
            if (!status.equals(last)) {
                log(status, last);
                publisher.broadcast(status);
                announced.put(status.table().name(), status);
                isUrgent |= last == null
                        || last.generation() != status.generation()
                        || !Objects.equals(last.stop(), status.stop())
                        || !last.table().equals(status.table());
            }
        }
        if (isUrgent) {
            outbox.flush();
        }
    }

    void announce(KeyShare share) {
        if (!share.equals(shared)) {
            publisher.broadcast(share);
            shared = share;
        }
    }

    private void log(ControlRecord.Status status, ControlRecord.@Nullable Status last) {
        CaptureStop stop = status.stop();
        TableName name = status.table().name();
        boolean isNew = last == null || !Objects.equals(stop, last.stop());
        if (stop == null && (isNew || last == null || !last.table().equals(status.table()))) {
            logSelection(status.table());
        } else if (stop != null && isNew && stop.kind() == CaptureStop.Kind.IMPOSSIBLE) {
            LOG.error("{} It is resynced by itself afterwards.", stop.detail());
        } else if (stop != null && isNew) {
            LOG.info("Not capturing {}. {}", name, stop.detail());
        }
    }

    private void logSelection(TableDefinition table) {
        LOG.info("Capturing {}{}", table.name(), table.excluded().isEmpty() ? "" : " without " + table.excluded());
        Set<String> inClear = new TreeSet<>(node.catalog().masked(table.id()));
        Set<String> leftOut = new TreeSet<>(inClear);
        leftOut.retainAll(table.excluded());
        inClear.removeAll(leftOut);
        if (!leftOut.isEmpty()) {
            LOG.info(
                    "The masked columns {} of {} are left out. To publish them in clear, name them in {}.",
                    leftOut,
                    table.name(),
                    AgentSettings.COLUMN_UNMASK);
        }
        if (!inClear.isEmpty()) {
            LOG.warn(
                    "The masked columns {} of {} are published in clear, as {} names them.",
                    inClear,
                    table.name(),
                    AgentSettings.COLUMN_UNMASK);
        }
    }
}
