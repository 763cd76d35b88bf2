package io.tailrace.server.services;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.server.setup.ServerSetup;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;

/** One Connect worker with the distribution's plugins. Of this machine's files and variables, connectors can read only their secrets. */
public final class ConnectService extends Service {
    public ConnectService(ServerSetup setup) throws IOException {
        super("connect", setup);
    }

    @Override
    void ensureTopics() {
        if (!setup.runsKafka()) {
            new WorkerTopics(setup.commandSettings()).ensure();
        }
    }

    @Override
    ProcessBuilder prepare() throws IOException {
        // A login module must be on the worker's own class path, since its clients are made outside any plugin.
        String added = System.getenv().getOrDefault("TAILRACE_CLASSPATH", "");
        return java(
                "1g",
                "-cp",
                KafkaService.classPath() + (added.isEmpty() ? "" : ":" + added),
                "org.apache.kafka.connect.cli.ConnectDistributed",
                write("worker.properties", settings()));
    }

    private Map<String, String> settings() throws IOException {
        PipelineSettings pipeline = setup.commandSettings();
        WorkerTopics topics = new WorkerTopics(pipeline);
        Map<String, String> settings = new HashMap<>();
        pipeline.clientProperties().forEach((name, value) -> {
            if (name.matches("(security|sasl|ssl)\\..*")) {
                List.of("", "producer.", "consumer.", "admin.")
                        .forEach(client -> settings.put(client + name, value.toString()));
            }
        });
        settings.put("bootstrap.servers", pipeline.bootstrapServers());
        settings.put("listeners", setup.listening().connect());
        settings.put("group.id", topics.group());
        settings.put("plugin.path", installed("plugins") + "," + setup.folder().privateFolder("plugins"));
        settings.put("plugin.discovery", "service_load");
        settings.put("key.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.putAll(topics.workerSettings());
        settings.put("config.providers", "directory");
        settings.put("config.providers.directory.class", DirectoryConfigProvider.class.getName());
        settings.put(
                "config.providers.directory.param.allowed.paths",
                pipeline.path(ConnectClient.SECRETS_DIR).toString());
        // After a kill, the next worker must not wait minutes for the dead one's tasks and partitions.
        settings.put("scheduled.rebalance.max.delay.ms", "0");
        settings.put("consumer.session.timeout.ms", "10000");
        return settings;
    }

    @Override
    String readyLine() {
        return "Finished starting connectors and tasks";
    }

    @Override
    List<InetSocketAddress> listensOn() {
        return List.of(Ports.loopback(setup.listening().connectPort()));
    }
}
