package io.tailrace.server.services;

import io.tailrace.server.setup.Credentials;
import io.tailrace.server.setup.Listening;
import io.tailrace.server.setup.ServerSetup;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Kafka broker, which is its own controller. */
public final class KafkaService extends Service {
    public KafkaService(ServerSetup setup) throws IOException {
        super("kafka", setup);
    }

    static String classPath() {
        return installed("servers/kafka") + "/*";
    }

    @Override
    ProcessBuilder prepare() throws IOException, InterruptedException {
        String file = write("server.properties", settings());
        if (!Files.exists(folder.resolve("data/meta.properties"))) {
            process.runToEnd(
                    "formatting its storage",
                    java(
                            "128m",
                            "-cp",
                            classPath(),
                            "kafka.tools.StorageTool",
                            "format",
                            "-t",
                            setup.folder().random("kafka.cluster.id"),
                            "-c",
                            file));
        }
        return java("1g", "-cp", classPath(), "kafka.Kafka", file);
    }

    private Map<String, String> settings() {
        Listening at = setup.listening();
        Credentials credentials = setup.credentials();
        String protocol = credentials == null ? "PLAINTEXT" : "SASL_SSL";
        String controller = Listening.join(Listening.LOOPBACK, at.controllerPort());
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put(
                "listeners",
                protocol + "://" + Listening.join(at.address(), at.kafkaPort()) + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", protocol + "://" + at.kafka());
        settings.put("listener.security.protocol.map", "CONTROLLER:PLAINTEXT," + protocol + ":" + protocol);
        settings.put("inter.broker.listener.name", protocol);
        settings.put("log.dirs", "data");
        settings.put("auto.create.topics.enable", "false");
        // No replica has what this broker has not synced, and an agent lets go of what is acknowledged.
        settings.put("log.flush.interval.messages", "1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        for (String topic : List.of("offsets.topic", "transaction.state.log")) {
            settings.put(topic + ".num.partitions", "1");
            settings.put(topic + ".replication.factor", "1");
        }
        settings.put("transaction.state.log.min.isr", "1");
        if (credentials != null) {
            settings.put("sasl.enabled.mechanisms", "PLAIN");
            settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
            settings.put(
                    "listener.name.sasl_ssl.plain.sasl.jaas.config",
                    credentials.jaas(" user_" + Credentials.USER + "=\"" + credentials.password() + "\""));
            settings.put("ssl.keystore.type", "PKCS12");
            settings.put("ssl.keystore.location", credentials.keyStore().toString());
            settings.put("ssl.keystore.password", credentials.storePassword());
            settings.putAll(credentials.trust(""));
        }
        return settings;
    }

    @Override
    String readyLine() {
        return "Kafka Server started";
    }

    @Override
    List<InetSocketAddress> listensOn() {
        Listening at = setup.listening();
        return List.of(new InetSocketAddress(at.address(), at.kafkaPort()), Ports.loopback(at.controllerPort()));
    }
}
