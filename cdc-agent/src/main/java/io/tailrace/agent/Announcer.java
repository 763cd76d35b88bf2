package io.tailrace.agent;

import io.tailrace.core.Generation;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.TableName;
import io.tailrace.topic.ControlRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the control topic where each of this node's tables stands. */
final class Announcer {
    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);

    private final Node node;
    private final Publisher publisher;
    private final Outbox outbox;
    private final Map<TableName, ControlRecord.Status> announced = new HashMap<>();

    Announcer(Node node, Publisher publisher, Outbox outbox) {
        this.node = node;
        this.publisher = publisher;
        this.outbox = outbox;
    }

    /**
     * Prepares the topic of each table that is new or changed, and tells the others what has changed. Kafka has a new
     * generation before any change is sent under it: the reconciler counts on that when it asks for the next.
     */
    void announce(List<ControlRecord.Status> statuses) {
        node.counters().announced(statuses);
        boolean hasRisen = false;
        for (ControlRecord.Status status : statuses) {
            ControlRecord.Status last = announced.get(status.table().name());
            if (!status.equals(last)) {
                if (!Generation.isDropped(status.generation())
                        && (last == null || !last.table().equals(status.table()))) {
                    prepare(status.table());
                }
                publisher.broadcast(status);
                announced.put(status.table().name(), status);
                hasRisen |= last == null || last.generation() != status.generation();
            }
        }
        if (hasRisen) {
            outbox.flush();
        }
    }

    private void prepare(TableDefinition table) {
        List<String> keys = node.selection().excludedKeys(table);
        if (!keys.isEmpty()) {
            LOG.warn(
                    "The key columns {} of {} are published although {} names them. To keep them on the node, exclude the table.",
                    keys,
                    table.name(),
                    AgentSettings.COLUMN_EXCLUDE);
        }
        String refusal = publisher.refusal(table);
        if (refusal != null) {
            LOG.warn("Changes to {} will be parked: {}", table.name(), refusal);
        } else {
            LOG.info("Capturing {}{}", table.name(), table.excluded().isEmpty() ? "" : " without " + table.excluded());
        }
    }
}
