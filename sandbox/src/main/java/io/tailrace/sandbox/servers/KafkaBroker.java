package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A Kafka broker. The first is also the KRaft controller, and any others take any free port. */
public final class KafkaBroker extends Server {
    private static final String CLUSTER_ID = "dGFpbHJhY2Utc2FuZGJveA";

    private final int id;
    private final Map<String, String> overrides;

    public KafkaBroker(SandboxLayout layout, int id, Map<String, String> overrides) {
        super(Part.KAFKA, id == 1 ? Part.KAFKA.processName() : Part.KAFKA.processName(id), layout);
        this.id = id;
        this.overrides = overrides;
    }

    /** A JVM on Kafka's class path, which Connect shares. */
    static ProcessBuilder jvm(Path folder, int heapMegabytes, String... mainAndArguments) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss,SSS",
                "-Dorg.slf4j.simpleLogger.showShortLogName=true"));
        arguments.addAll(List.of(mainAndArguments));
        return Jvm.withClassPath("kafka", Jvm.command(folder, heapMegabytes, arguments));
    }

    @Override
    public ProcessBuilder prepare() throws IOException, InterruptedException {
        String file = TextFiles.writeProperties(folder.resolve("server.properties"), settings())
                .toString();
        if (!Files.exists(folder.resolve("data/meta.properties"))) {
            process.runToEnd(
                    "formatting its storage",
                    jvm(folder, 128, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", file));
        }
        return jvm(folder, 768, "kafka.Kafka", file);
    }

    private Map<String, String> settings() {
        String controller = layout.address(Port.CONTROLLER);
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", id == 1 ? "broker,controller" : "broker");
        settings.put("node.id", Integer.toString(id));
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put(
                "listeners",
                "PLAINTEXT://"
                        + (id == 1 ? endpoints.kafka() + ",CONTROLLER://" + controller : SandboxLayout.HOST + ":0"));
        settings.put("log.dirs", "data");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(16 << 20));
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        overrides.forEach((name, value) ->
                settings.merge(name, value, (own, given) -> name.equals("listeners") ? own + "," + given : given));
        return settings;
    }

    /** The port opens before the broker answers on it. */
    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged("Kafka Server started");
    }

    @Override
    public List<InetSocketAddress> listensOn() {
        return id == 1 ? loopback(Port.KAFKA, Port.CONTROLLER) : List.of();
    }

    @Override
    public String description() {
        return endpoints.kafka();
    }
}
