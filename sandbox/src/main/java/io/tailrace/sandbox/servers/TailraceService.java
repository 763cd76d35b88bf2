package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.support.process.Ports;
import io.tailrace.support.process.TextFiles;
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

    private final Map<String, String> own = new HashMap<>();
    private final ServerOptions options;
    private final int metricsPort;
    private final String description;

    private TailraceService(
            Part part, String name, SandboxLayout layout, ServerOptions options, int metricsPort, String description) {
        super(part, name, layout);
        this.options = options;
        this.metricsPort = metricsPort;
        this.description = description;
    }

    public static TailraceService agent(SandboxLayout layout, ServerOptions options, int node) {
        String name = Part.AGENT.processName(node);
        String description = "reads the commit log of " + Part.CASSANDRA.processName(node);
        var agent = new TailraceService(Part.AGENT, name, layout, options, layout.metricsPort(name), description);
        agent.own.put("cassandra.config", CassandraNode.yaml(layout, node).toString());
        agent.own.put(
                "offset.backing.store.dir", agent.folder.resolve("offsets").toString());
        agent.own.put("cassandra.jmx.port", Integer.toString(layout.jmxPort(node)));
        return agent;
    }

    /** @param number 1 for the usual one. Any other serves its metrics on a free port. */
    public static TailraceService reconciler(SandboxLayout layout, ServerOptions options, int number) {
        String name = number == 1 ? Part.RECONCILER.processName() : Part.RECONCILER.processName(number);
        int port = number == 1 ? layout.metricsPort(name) : ANY_PORT;
        var reconciler = new TailraceService(Part.RECONCILER, name, layout, options, port, "merges changes into rows");
        reconciler.own.put("state.dir", reconciler.folder.resolve("state").toString());
        return reconciler;
    }

    private static Map<String, String> sharedSettings(Endpoints endpoints, Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>();
        settings.put("topic.prefix", Endpoints.TOPIC_PREFIX);
        settings.put("kafka.bootstrap.servers", endpoints.kafka());
        settings.put("schema.registry.url", endpoints.registry());
        settings.putAll(overrides);
        return settings;
    }

    /** What commands need: the services' settings, and where Cassandra and Connect are. */
    public static Map<String, String> commandSettings(
            SandboxLayout layout, Endpoints endpoints, Map<String, String> overrides) {
        Map<String, String> settings = sharedSettings(endpoints, overrides);
        if (endpoints.has(Part.CASSANDRA)) {
            settings.putIfAbsent("cassandra.nodes", String.join(",", endpoints.cassandraAddresses()));
        }
        if (endpoints.has(Part.CONNECT)) {
            settings.putIfAbsent("connect.url", endpoints.connect());
            settings.putIfAbsent("connect.secrets.dir", layout.secrets().toString());
        }
        return settings;
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        // Read at each start, so that a restart takes up a changed setting.
        Map<String, String> settings = sharedSettings(endpoints, options.pipelineSettings);
        settings.putIfAbsent("metrics.port", Integer.toString(metricsPort));
        settings.putAll(own);
        settings.putAll(options.settings(part, name));
        Path file = TextFiles.writeProperties(folder.resolve(part.processName() + ".properties"), settings);
        return launcher(options.distribution(name), folder, part.processName(), "--config", file.toString());
    }

    static ProcessBuilder launcher(Path home, Path folder, String... arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(home.resolve("bin/tailrace").toString());
        command.command().addAll(List.of(arguments));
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
        return process.hasLogged(part == Part.AGENT ? "Agent is running" : "Reconciler is running");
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
