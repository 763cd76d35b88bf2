package io.tailrace.agent.publish;

import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.ChangeWriter;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.errors.SetupException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** For each table, its topic and its writer under its present definition, or why it can have none. */
final class Routes {
    /** An operator may have put the cause of a refusal right. */
    private static final long ASK_AGAIN_MILLIS = 10_000;

    sealed interface Route {
        TableDefinition table();
    }

    record Open(TableDefinition table, String topic, ChangeWriter writer) implements Route {}

    record Refused(TableDefinition table, String reason, long at) implements Route {}

    private final PipelineSettings settings;
    private final Topics topics;
    private final OutageWaiter outages;
    private final ForbiddenTopics forbidden;
    private final InstantSource clock;
    private final Map<UUID, Route> routes = new HashMap<>();

    Routes(
            PipelineSettings settings,
            Topics topics,
            OutageWaiter outages,
            ForbiddenTopics forbidden,
            InstantSource clock) {
        this.settings = settings;
        this.topics = topics;
        this.outages = outages;
        this.forbidden = forbidden;
        this.clock = clock;
    }

    /** Makes the topic and registers the schemas when a definition is new, waiting for the servers if need be. */
    Route route(TableDefinition table) {
        Route route = routes.get(table.id());
        if (route == null
                || !route.table().equals(table)
                || (route instanceof Refused refused && Math.abs(clock.millis() - refused.at()) >= ASK_AGAIN_MILLIS)) {
            route = open(table);
            routes.put(table.id(), route);
        }
        return route;
    }

    /** A refusal stays until it is time to ask again. */
    void forget(TableDefinition table) {
        if (routes.get(table.id()) instanceof Open) {
            routes.remove(table.id());
        }
    }

    private Route open(TableDefinition table) {
        TableName name = table.name();
        try {
            String topic = outages.await(() -> topics.ensureChangeTopic(name.keyspace(), name.table()));
            if (forbidden.contains(topic)) {
                return refuse(table, "Kafka does not let the agent write to " + topic + "; grant that right");
            }
            return new Open(table, topic, outages.await(() -> {
                ChangeWriter writer = new ChangeWriter(settings.registry(), settings.topicPrefix(), topic, table);
                writer.prepareKeys();
                return writer;
            }));
        } catch (SchemaRejectedException | SetupException e) {
            return refuse(table, String.valueOf(e.getMessage()));
        }
    }

    /** Refuses the table's changes until it is time to ask again. */
    Refused refuse(TableDefinition table, String reason) {
        Refused refused = new Refused(table, reason, clock.millis());
        routes.put(table.id(), refused);
        return refused;
    }
}
