package io.tailrace.sandbox;

import io.tailrace.sandbox.Layout.Port;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A distributed-mode Connect worker, with a sink for each of the sandbox's targets. */
final class ConnectWorker extends Server {
    private final List<SinkConnector> sinks;
    private final List<Path> pluginPaths;
    private final Map<String, String> overrides;
    private final String server;
    private final Set<SinkConnector> registered = new HashSet<>();

    ConnectWorker(Layout layout, SandboxOptions options) {
        super(Part.CONNECT, Part.CONNECT.processName(), layout);
        this.sinks = SinkConnector.all(new Endpoints(layout, options.parts));
        this.pluginPaths = options.pluginPaths;
        this.overrides = options.connectSettings;
        this.server = options.connectServer;
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        registered.clear();
        Path file = TextFiles.writeProperties(folder.resolve("worker.properties"), workerSettings());
        return Jvm.withClassPath(
                server,
                KafkaBroker.jvm(folder, 512, "org.apache.kafka.connect.cli.ConnectDistributed", file.toString()));
    }

    private Map<String, String> workerSettings() {
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", endpoints.kafka());
        settings.put("listeners", endpoints.connect());
        settings.put("group.id", "connect");
        settings.put(
                "plugin.path",
                Stream.concat(Stream.of(Installation.home().resolve("plugins")), pluginPaths.stream())
                        .map(Path::toString)
                        .collect(Collectors.joining(",")));
        settings.put("plugin.discovery", "service_load");
        settings.put("key.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        for (String store : List.of("config", "offset", "status")) {
            settings.put(store + ".storage.topic", "connect-" + store);
            settings.put(store + ".storage.replication.factor", "1");
        }
        settings.put("offset.storage.partitions", "1");
        settings.put("status.storage.partitions", "1");
        // After a kill, the next worker must not wait minutes for the dead one's tasks and partitions.
        settings.put("scheduled.rebalance.max.delay.ms", "0");
        settings.put("consumer.session.timeout.ms", "10000");
        settings.putAll(overrides);
        return settings;
    }

    @Override
    boolean isReady() throws IOException {
        if (!Http.get(endpoints.connect() + "/health").isOk()) {
            return false;
        }
        boolean areRunning = true;
        for (SinkConnector sink : sinks) {
            if (!registered.contains(sink)) {
                sink.register();
                registered.add(sink);
                areRunning = false;
            }
            areRunning = areRunning && sink.isRunning();
        }
        return areRunning;
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return loopback(Port.CONNECT);
    }

    @Override
    String description() {
        return endpoints.connect();
    }
}
