package io.tailrace.sandbox.servers;

import static java.util.stream.Collectors.joining;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Kafka broker. Unless it is given a ZooKeeper, each is also a KRaft controller, so that any one of three can be killed. */
public final class KafkaBroker extends Server {
    private static final String CLUSTER_ID = "dGFpbHJhY2Utc2FuZGJveA";

    private final int id;
    private final ServerOptions options;

    public KafkaBroker(SandboxLayout layout, int id, ServerOptions options) {
        super(Part.KAFKA, id == 1 ? Part.KAFKA.processName() : Part.KAFKA.processName(id), layout);
        this.id = id;
        this.options = options;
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
        if (!hasZooKeeper() && !Files.exists(folder.resolve("data/meta.properties"))) {
            process.runToEnd(
                    "formatting its storage",
                    withClasses(jvm(folder, 128, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", file)));
        }
        return withClasses(jvm(folder, 768, "kafka.Kafka", file));
    }

    private ProcessBuilder withClasses(ProcessBuilder command) throws IOException {
        Jvm.withClassPath(options.kafkaServer, command);
        options.brokerClasses.forEach(more -> command.environment().merge("CLASSPATH", ":" + more, String::concat));
        return command;
    }

    private Map<String, String> settings() {
        String replicas = Integer.toString(Math.min(3, layout.brokers()));
        String inSync = layout.brokers() < 3 ? "1" : "2";
        Map<String, String> settings = new HashMap<>();
        settings.put("node.id", Integer.toString(id));
        settings.put("listeners", "PLAINTEXT://" + address(Port.KAFKA, id));
        if (!hasZooKeeper()) {
            settings.put("process.roles", "broker,controller");
            settings.put(
                    "controller.quorum.voters",
                    IntStream.rangeClosed(1, layout.brokers())
                            .mapToObj(each -> each + "@" + address(Port.CONTROLLER, each))
                            .collect(joining(",")));
            settings.put("controller.listener.names", "CONTROLLER");
            settings.merge("listeners", ",CONTROLLER://" + address(Port.CONTROLLER, id), String::concat);
        }
        settings.put("default.replication.factor", replicas);
        settings.put("min.insync.replicas", inSync);
        settings.put("log.dirs", "data");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(16 << 20));
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("offsets.topic.replication.factor", replicas);
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", replicas);
        settings.put("transaction.state.log.min.isr", inSync);
        options.settings(part)
                .forEach((name, value) -> settings.merge(
                        name, value, (own, given) -> name.equals("listeners") ? own + "," + given : given));
        return settings;
    }

    private boolean hasZooKeeper() {
        return options.settings(part).containsKey("zookeeper.connect");
    }

    private String address(Port port, int broker) {
        return SandboxLayout.HOST + ":" + layout.port(port, broker);
    }

    /** The port opens before the broker answers on it. */
    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged(hasZooKeeper() ? "[KafkaServer id=" + id + "] started" : "Kafka Server started");
    }

    @Override
    public List<InetSocketAddress> listensOn() {
        return Stream.of(Port.KAFKA, Port.CONTROLLER)
                .map(port -> Ports.loopback(layout.port(port, id)))
                .toList();
    }

    @Override
    public String description() {
        return address(Port.KAFKA, id);
    }
}
