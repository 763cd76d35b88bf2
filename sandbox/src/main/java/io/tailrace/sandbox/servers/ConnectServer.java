package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.sandbox.process.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A distributed-mode Connect worker, with a sink for each of the sandbox's targets. */
public final class ConnectServer extends Server {
    private final List<SandboxSink> sinks;
    private final ServerOptions options;
    private final Set<SandboxSink> registered = new HashSet<>();

    public ConnectServer(SandboxLayout layout, ServerOptions options, List<Server> others) {
        super(Part.CONNECT, layout, Port.CONNECT);
        this.options = options;
        this.sinks = others.stream()
                .filter(target -> !target.sinkSettings().isEmpty())
                .map(target -> new SandboxSink(endpoints, target.name, target.sinkSettings()))
                .toList();
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        registered.clear();
        Path file = TextFiles.writeProperties(folder.resolve("worker.properties"), workerSettings());
        return Jvm.withClassPath(
                options.connectServer,
                KafkaBroker.jvm(folder, 512, "org.apache.kafka.connect.cli.ConnectDistributed", file.toString()));
    }

    private Map<String, String> workerSettings() {
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", endpoints.kafka());
        settings.put("listeners", endpoints.connect());
        settings.put("group.id", "connect");
        settings.put(
                "plugin.path",
                Stream.concat(Stream.of(Installation.home().resolve("plugins")), options.pluginPaths.stream())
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
        settings.putAll(options.settings(part));
        return settings;
    }

    @Override
    public boolean isReady() throws IOException {
        if (!get(endpoints.connect() + "/health").isOk()) {
            return false;
        }
        boolean areRunning = true;
        for (SandboxSink sink : sinks) {
            if (!registered.contains(sink)) {
                sink.register();
                registered.add(sink);
                areRunning = false;
            }
            areRunning = areRunning && sink.isRunning();
        }
        return areRunning;
    }
}
