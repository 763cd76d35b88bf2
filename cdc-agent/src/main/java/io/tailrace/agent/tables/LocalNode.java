package io.tailrace.agent.tables;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.config.CaptureFilter;
import io.tailrace.agent.secret.SecretExchange;
import io.tailrace.cql.NodeSession;
import io.tailrace.support.metrics.ThrottledLog;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.UUID;

/** All that the agent knows of its node, which outlives any one connection to Kafka. */
public record LocalNode(
        UUID id,
        String cluster,
        NodeSession session,
        CaptureScope scope,
        Path stateDir,
        CaptureFilter filter,
        SchemaHistory history,
        SchemaCatalog catalog,
        CaptureStore captures,
        SecretExchange secret,
        ThrottledLog warnings,
        TableMetrics metrics) {
    /** Asks the node who it is, and reads its schema. Nothing is stored. */
    public static LocalNode inspect(AgentSettings settings, NodeSession session, InstantSource clock) {
        CaptureFilter filter = settings.filter();
        SchemaHistory history = new SchemaHistory(settings.stateDir());
        SchemaCatalog catalog = new SchemaCatalog(session, history, filter, clock);
        catalog.reload(0);
        NodeSession.Status status = session.status();
        return new LocalNode(
                status.hostId(),
                status.cluster(),
                session,
                CaptureScope.of(settings, session),
                settings.stateDir(),
                filter,
                history,
                catalog,
                new CaptureStore(settings.stateDir()),
                new SecretExchange(settings.stateDir(), clock),
                new ThrottledLog(clock),
                new TableMetrics());
    }
}
