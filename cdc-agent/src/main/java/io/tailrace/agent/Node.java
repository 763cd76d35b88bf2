package io.tailrace.agent;

import io.tailrace.cql.NodeSession;
import io.tailrace.support.metrics.ThrottledLog;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.UUID;

/** All that the agent knows of its node, which outlives any one connection to Kafka. */
record Node(
        UUID id,
        String cluster,
        NodeSession session,
        Path stateDir,
        Selection selection,
        SchemaHistory history,
        Catalog catalog,
        Captures captures,
        SharedSecret secret,
        ThrottledLog tally,
        Counters counters) {
    /** Asks the node who it is, and reads its schema. Nothing is stored. */
    static Node inspect(AgentSettings settings, NodeSession session, InstantSource clock) {
        Selection selection = settings.selection();
        SchemaHistory history = new SchemaHistory(settings.stateDir());
        Catalog catalog = new Catalog(session, history, selection, clock);
        catalog.reload(0);
        NodeSession.Status status = session.status();
        return new Node(
                status.hostId(),
                status.cluster(),
                session,
                settings.stateDir(),
                selection,
                history,
                catalog,
                new Captures(settings.stateDir()),
                new SharedSecret(settings.stateDir(), clock),
                new ThrottledLog(clock),
                new Counters());
    }
}
