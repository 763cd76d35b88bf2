package io.tailrace.agent;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.config.CassandraYaml;
import io.tailrace.agent.config.SnapshotSettings;
import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.snapshot.NodeSnapshots;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigDef;

/** An agent's settings file, or one with the shared settings alone, as the commands that only look see it. */
public final class AgentFile {
    private final AgentSettings settings;

    private AgentFile(AgentSettings settings) {
        this.settings = settings;
    }

    /** @param tolerated another service's settings, so that its file will do too */
    public static AgentFile load(Path file, Set<String> tolerated) {
        ConfigDef definition = AgentSettings.definition();
        tolerated.stream()
                .filter(name -> !definition.names().contains(name))
                .forEach(name -> definition.define(name, ConfigDef.Type.STRING, null, ConfigDef.Importance.LOW, ""));
        return new AgentFile(AgentSettings.load(file, definition));
    }

    public PipelineSettings pipeline() {
        return settings.pipeline();
    }

    public boolean isForNode() {
        return settings.isForNode();
    }

    /** With the agent's own node, or else with each that is named. One needs closing once it has been used. */
    public List<NodeSession> sessions() {
        return isForNode()
                ? List.of(settings.session(settings.yaml()))
                : pipeline().cassandraNodes().stream().map(settings::session).toList();
    }

    /** With any node, under this file's login. */
    public NodeSession session(InetSocketAddress node) {
        return settings.session(node);
    }

    /**
     * Tries what an agent needs of its node, as this user, and changes nothing. An agent may be running.
     *
     * @return each problem as a line of cause and remedy
     */
    public List<String> problemsOnNode() {
        List<Consumer<CassandraYaml>> checks = List.of(
                CassandraYaml::requireReadableLog,
                yaml -> requireWritable(settings.stateDir(), AgentSettings.STATE_DIR),
                yaml -> requireWritable(
                        SpoolSettings.of(settings, yaml).folders().spool(), SpoolSettings.DIR),
                this::checkNode);
        List<String> problems = new ArrayList<>();
        for (Consumer<CassandraYaml> check : checks) {
            try {
                check.accept(settings.yaml());
            } catch (TailraceException e) {
                problems.add(String.valueOf(e.getMessage()));
            }
        }
        return problems.stream().distinct().toList();
    }

    /** The folder need not exist yet. */
    private static void requireWritable(Path folder, String setting) {
        Path existing = folder;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new SetupException("This user cannot write in " + existing + ". Set " + setting
                    + " to a folder that Cassandra's user owns.");
        }
    }

    private void checkNode(CassandraYaml yaml) {
        try (NodeSession session = settings.session(yaml)) {
            LocalNode node = LocalNode.inspect(settings, session, InstantSource.system());

            new NodeSnapshots(
                            node,
                            pipeline().topicPrefix(),
                            SnapshotSettings.of(pipeline()).jmx())
                    .connect()
                    .close();
        } catch (IOException e) {
            throw new SetupException("Snapshots would fail: " + e.getMessage(), e);
        }
    }
}
