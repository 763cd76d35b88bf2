package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.sandbox.process.Ports;
import io.tailrace.sandbox.process.TextFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An agent or the reconciler, run as an operator would run it: by the distribution's launcher. */
public final class TailraceService extends Server {
    private static final int ANY_PORT = 0;

    private final Map<String, String> settings;
    private Map<String, String> own = Map.of();
    private final int metricsPort;
    private final String readyLine;
    private final String description;

    private TailraceService(
            Part part,
            String name,
            SandboxLayout layout,
            Map<String, String> overrides,
            int metricsPort,
            String readyLine,
            String description) {
        super(part, name, layout);
        this.settings = sharedSettings(endpoints, overrides);
        this.settings.putIfAbsent("metrics.port", Integer.toString(metricsPort));
        this.metricsPort = metricsPort;
        this.readyLine = readyLine;
        this.description = description;
    }

    public static TailraceService agent(SandboxLayout layout, int node, ServerOptions options) {
        String description = "reads the commit log of " + Part.CASSANDRA.processName(node);
        TailraceService agent = new TailraceService(
                Part.AGENT,
                Part.AGENT.processName(node),
                layout,
                options.pipelineSettings,
                layout.metricsPort(Part.AGENT.processName(node)),
                "Agent is running",
                description);
        agent.settings.put("cassandra.config", CassandraNode.yaml(layout, node).toString());
        agent.settings.put(
                "offset.backing.store.dir", agent.folder.resolve("offsets").toString());
        agent.settings.put("cassandra.jmx.port", Integer.toString(agent.endpoints.jmxPort(node)));
        agent.own = options.settings(Part.AGENT);
        return agent;
    }

    public static TailraceService reconciler(SandboxLayout layout, Map<String, String> overrides) {
        String name = Part.RECONCILER.processName();
        return reconciler(name, layout, overrides, layout.metricsPort(name));
    }

    public static TailraceService secondReconciler(SandboxLayout layout, Map<String, String> overrides) {
        return reconciler(Part.RECONCILER.processName(2), layout, overrides, ANY_PORT);
    }

    private static TailraceService reconciler(
            String name, SandboxLayout layout, Map<String, String> overrides, int metricsPort) {
        TailraceService reconciler = new TailraceService(
                Part.RECONCILER,
                name,
                layout,
                overrides,
                metricsPort,
                "Reconciler is running",
                "merges changes into rows");
        reconciler.settings.put("state.dir", reconciler.folder.resolve("state").toString());
        return reconciler;
    }

    static Map<String, String> sharedSettings(Endpoints endpoints, Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>();
        settings.put("topic.prefix", Endpoints.TOPIC_PREFIX);
        settings.put("kafka.bootstrap.servers", endpoints.kafka());
        settings.put("schema.registry.url", endpoints.registry());
        settings.putAll(overrides);
        return settings;
    }

    /** What commands need: the services' settings, and where Cassandra and Connect are. */
    public static Map<String, String> commandSettings(Endpoints endpoints, Map<String, String> overrides) {
        Map<String, String> settings = sharedSettings(endpoints, overrides);
        if (endpoints.has(Part.CASSANDRA)) {
            settings.putIfAbsent("cassandra.nodes", String.join(",", endpoints.cassandraAddresses()));
        }
        if (endpoints.has(Part.CONNECT)) {
            settings.putIfAbsent("connect.url", endpoints.connect());
        }
        return settings;
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        // Read at each start, so that a restart takes up a changed setting.
        settings.putAll(own);
        Path file = TextFiles.writeProperties(folder.resolve(part.processName() + ".properties"), settings);
        Path launcher = Installation.home().resolve("bin/tailrace");
        ProcessBuilder command =
                new ProcessBuilder(launcher.toString(), part.processName(), "--config", file.toString());
        Files.createDirectories(folder.resolve("tmp"));
        List<String> flags = new ArrayList<>(Jvm.flags(512));
        // The launcher chooses the collector, as it does for an operator.
        flags.removeIf(flag -> flag.endsWith("GC"));
        // Relative, because the launcher splits these options at spaces.
        flags.add("-Djava.io.tmpdir=tmp");
        command.environment().put("TAILRACE_JAVA_OPTS", String.join(" ", flags));
        command.environment().put("JAVA_HOME", Installation.javaHome().toString());
        return command;
    }

    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged(readyLine);
    }

    @Override
    public List<InetSocketAddress> listensOn() {
        return metricsPort == ANY_PORT ? List.of() : List.of(Ports.loopback(metricsPort));
    }

    @Override
    public String description() {
        return description;
    }
}
