package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;
import static java.util.stream.Collectors.toSet;

import io.tailrace.admin.status.Status;
import io.tailrace.agent.AgentFile;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.NodeTable;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks one node what the agents cannot say: which tables should be captured, and are not. */
final class CassandraChecks {
    private CassandraChecks() {}

    static void run(AgentFile file, @Nullable Status status, List<Finding> found) {
        if (status != null && status.hasSourceTasks()) {
            found.add(Finding.skipped("The source has no commit log to check.", "See its connector, under connect."));
            return;
        }
        List<NodeSession> nodes = file.sessions();
        if (nodes.isEmpty()) {
            found.add(Finding.skipped(
                    "No Cassandra node is configured.",
                    "Set " + PipelineSettings.CASSANDRA_NODES + " to check the keyspaces and tables."));
        }
        for (int i = 0; i < nodes.size(); i++) {
            try (NodeSession session = nodes.get(i)) {
                check(file, session, status, found);
                return;
            } catch (UnavailableException e) {
                if (i == nodes.size() - 1) {
                    throw e;
                }
            }
        }
    }

    private static void masks(NodeTable table, Status.Table captured, List<Finding> found) {
        for (String column : new TreeSet<>(table.masked())) {
            String subject = "The masked column " + column + " of " + captured.name();
            found.add(
                    captured.excluded().contains(column)
                            ? new Finding(
                                    Finding.Level.NOTE,
                                    subject + " is left out.",
                                    "To publish it unmasked, add it to the agents' column.unmask.list.")
                            : warning(
                                    subject + " goes to Kafka and every sink unmasked.",
                                    "Unless that is intended, remove it from the agents' column.unmask.list."));
        }
    }

    private static void check(AgentFile file, NodeSession session, @Nullable Status status, List<Finding> found) {
        UUID id = session.status().hostId();

        List<NodeTable> wanted =
                session.tables().stream().filter(NodeTable::cdc).toList();
        Set<UUID> ring = status == null
                ? Set.of()
                : status.nodes().stream().map(Status.Node::id).collect(toSet());
        boolean isLeftOut = DatacenterChecks.run(session, id, file::session, ring, found);
        if (!isLeftOut && session.isCdcDisabled()) {
            found.add(Finding.cdcDisabled(session.toString()));
        }
        if (session.settings(List.of("cdc_enabled")).isEmpty()) {
            found.add(warning(
                    "This login may not read the node's settings. An agent with it notices cdc_enabled: false only later.",
                    "GRANT SELECT ON system_views.settings to the agents' role."));
        }
        if (wanted.isEmpty()) {
            found.add(warning("No table has cdc = true.", "Run ALTER TABLE keyspace.table WITH cdc = true."));
        }
        wanted.stream()
                .filter(table -> !table.durableWrites())
                .map(table -> table.definition().name().keyspace())
                .distinct()
                .forEach(keyspace -> found.add(error(
                        "The keyspace " + keyspace + " has durable_writes = false, so its writes are never captured.",
                        "Run ALTER KEYSPACE with durable_writes = true. Its tables are then resynced.")));
        if (status == null || status.nodes().isEmpty()) {
            return;
        }
        if (!isLeftOut && !ring.contains(id)) {
            found.add(error(
                    session + " is not in the cluster that publishes under the prefix " + status.prefix() + ".",
                    "Give each cluster a topic.prefix of its own, or correct " + PipelineSettings.CASSANDRA_NODES
                            + "."));
            return;
        }
        List<String> left = new ArrayList<>();
        for (NodeTable table : wanted) {
            String name = table.definition().name().toString();
            Status.Table captured = status.tables().stream()
                    .filter(known -> known.name().equals(name))
                    .findAny()
                    .orElse(null);
            if (captured == null) {
                left.add(name);
            } else if (captured.stop() == null) {
                masks(table, captured, found);
            }
        }
        if (!left.isEmpty()) {
            found.add(warning(
                    "No agent captures " + StatusChecks.some(left)
                            + ", in spite of cdc = true. Such writes still pass through cdc_raw.",
                    "Change the agents' table.include.list and table.exclude.list, or set cdc = false."));
        }
    }
}
