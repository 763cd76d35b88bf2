package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A distributed-mode Connect worker, with a sink for each of the sandbox's targets. */
public final class ConnectServer extends Server {
    private final SandboxPipeline pipeline;
    private final ServerOptions options;
    private boolean isApplied;

    public ConnectServer(SandboxLayout layout, ServerOptions options, List<Server> others) {
        super(Part.CONNECT, layout, Port.CONNECT);
        this.options = options;
        Map<String, String> urls = new LinkedHashMap<>();
        others.forEach(target -> target.sinkUrl().ifPresent(url -> urls.put(target.name, url)));
        if (options.parts.contains(Part.ICEBERG)) {
            urls.put(Part.ICEBERG.processName(), endpoints.address(Part.ICEBERG));
        }
        this.pipeline = new SandboxPipeline(layout, endpoints, urls, options.settings(Part.ICEBERG));
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        isApplied = false;
        Files.createDirectories(layout.secrets());
        Path file = TextFiles.writeProperties(folder.resolve("worker.properties"), workerSettings());
        return Jvm.withClassPath(
                options.connectServer,
                KafkaBroker.jvm(
                        folder,
                        options.connectHeapMegabytes,
                        "org.apache.kafka.connect.cli.ConnectDistributed",
                        file.toString()));
    }

    static String pluginPath(ServerOptions options, String worker) {
        return Stream.concat(Stream.of(options.distribution(worker).resolve("plugins")), options.pluginPaths.stream())
                .map(Path::toString)
                .collect(Collectors.joining(","));
    }

    private Map<String, String> workerSettings() {
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", endpoints.kafka());
        settings.put("listeners", endpoints.connect());
        settings.put("group.id", "connect");
        settings.put("plugin.path", pluginPath(options, name));
        settings.put("plugin.discovery", "service_load");
        settings.put("key.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        for (String store : List.of("config", "offset", "status")) {
            settings.put(store + ".storage.topic", "connect-" + store);
            settings.put(store + ".storage.replication.factor", Integer.toString(Math.min(3, layout.brokers())));
        }
        settings.put("config.providers", "directory");
        settings.put(
                "config.providers.directory.class", "org.apache.kafka.common.config.provider.DirectoryConfigProvider");
        settings.put(
                "config.providers.directory.param.allowed.paths",
                layout.secrets().toString());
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
        if (!isApplied) {
            pipeline.apply();
            isApplied = true;
        }
        return pipeline.isRunning();
    }
}
