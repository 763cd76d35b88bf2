package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;

import io.tailrace.admin.status.Status;
import io.tailrace.agent.AgentFile;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.CassandraUnavailableException;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.NodeTable;
import io.tailrace.pipeline.config.PipelineSettings;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks one node what the agents cannot say: which tables should be captured, and are not. */
final class CassandraChecks {
    private CassandraChecks() {}

    static void run(AgentFile file, @Nullable Status status, List<Finding> found) {
        if (status != null
                && !status.nodes().isEmpty()
                && status.nodes().stream().allMatch(CassandraChecks::isOtherSource)) {
            found.add(Finding.skipped("The source has no commit log to check.", "See its connector, under connect."));
            return;
        }
        List<NodeSession> nodes = file.sessions();
        if (nodes.isEmpty()) {
            found.add(Finding.skipped(
                    "No node is named.",
                    "Set " + PipelineSettings.CASSANDRA_NODES + " to check the keyspaces and tables."));
        }
        for (int i = 0; i < nodes.size(); i++) {
            try (NodeSession session = nodes.get(i)) {
                check(session, status, found);
                return;
            } catch (CassandraUnavailableException e) {
                if (i == nodes.size() - 1) {
                    throw e;
                }
            }
        }
    }

    static void masks(NodeTable table, Status status, List<Finding> found) {
        String name = table.definition().name().toString();
        status.tables().stream()
                .filter(captured -> captured.name().equals(name) && captured.stop() == null)
                .forEach(captured -> table.masked().stream()
                        .sorted()
                        .forEach(column -> found.add(
                                captured.excluded().contains(column)
                                        ? new Finding(
                                                Finding.Level.NOTE,
                                                "The masked column " + column + " of " + name + " is left out.",
                                                "To publish it in clear, name it in the agents' column.unmask.list.")
                                        : warning(
                                                "The masked column " + column + " of " + name
                                                        + " goes to Kafka and every sink in clear.",
                                                "Unless that is meant, take it off the agents' column.unmask.list."))));
    }

    private static boolean isOtherSource(Status.Node node) {
        return node.cassandra() == null && node.heartbeatAgeMs() != null;
    }

    private static void check(NodeSession session, @Nullable Status status, List<Finding> found) {
        UUID id = session.status().hostId();
        Set<String> unlogged = session.unloggedKeyspaces();
        boolean hidesSettings = session.settings(List.of("cdc_enabled")).isEmpty();
        boolean isDisabled = session.isCdcDisabled();
        List<NodeTable> wanted =
                session.tables().stream().filter(NodeTable::cdc).toList();
        List<TableName> tables =
                wanted.stream().map(table -> table.definition().name()).toList();
        if (isDisabled) {
            found.add(error(
                    session + " runs with cdc_enabled: false.",
                    "Set it to true in cassandra.yaml, and restart the node."));
        }
        if (hidesSettings) {
            found.add(warning(
                    "This login may not read the node's settings. An agent with it notices cdc_enabled: false only later.",
                    "GRANT SELECT ON system_views.settings to the agents' role."));
        }
        if (tables.isEmpty()) {
            found.add(warning("No table has cdc = true.", "Run ALTER TABLE keyspace.table WITH cdc = true."));
        }
        tables.stream()
                .map(TableName::keyspace)
                .distinct()
                .filter(unlogged::contains)
                .forEach(keyspace -> found.add(error(
                        "The keyspace " + keyspace + " has durable_writes = false, so its writes are never captured.",
                        "Run ALTER KEYSPACE with durable_writes = true. Its tables are then resynced.")));
        if (status == null || status.nodes().isEmpty()) {
            return;
        }
        if (status.nodes().stream().noneMatch(node -> node.id().equals(id))) {
            found.add(error(
                    session + " is not in the cluster that publishes under the prefix " + status.prefix() + ".",
                    "Give each cluster a topic.prefix of its own, or correct " + PipelineSettings.CASSANDRA_NODES
                            + "."));
            return;
        }
        wanted.forEach(table -> masks(table, status, found));
        List<String> captured = status.tables().stream().map(Status.Table::name).toList();
        List<String> left = tables.stream()
                .map(TableName::toString)
                .filter(table -> !captured.contains(table))
                .toList();
        if (!left.isEmpty()) {
            found.add(warning(
                    "No agent captures " + StatusChecks.some(left)
                            + ", in spite of cdc = true. Such writes still pass through cdc_raw.",
                    "Change the agents' table.include.list and table.exclude.list, or set cdc = false."));
        }
    }
}
