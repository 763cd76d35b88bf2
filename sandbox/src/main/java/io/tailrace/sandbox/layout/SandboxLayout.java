package io.tailrace.sandbox.layout;

import io.tailrace.sandbox.process.SandboxException;
import io.tailrace.support.process.Ports;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a sandbox keeps for life: its folder, its numbers of nodes and brokers, and its ports. */
public record SandboxLayout(Path dir, int nodes, int brokers, Map<String, Integer> ports) {
    public static final String HOST = Ports.HOST;
    public static final String STATE_FILE = "sandbox.properties";
    static final String ENDPOINTS_FILE = "endpoints.json";
    public static final String SETTINGS_FILE = "tailrace.properties";
    public static final String PIPELINE_FILE = "sandbox.yaml";
    public static final int MAX_NODES = 9;
    private static final String FORMAT = "2";
    private static final String JMX_KEY = "port.jmx.";
    private static final String METRICS_KEY = "port.metrics.";

    public enum Port {
        CQL,
        GOSSIP,
        KAFKA,
        CONTROLLER,
        REGISTRY,
        POSTGRES,
        ELASTICSEARCH,
        ELASTICSEARCH_TRANSPORT,
        OPENSEARCH,
        OPENSEARCH_TRANSPORT,
        REDIS,
        CONNECT,
        CONSOLE;

        private String key(int broker) {
            return "port." + name().toLowerCase(Locale.ROOT) + (broker == 1 ? "" : "." + broker);
        }
    }

    public static boolean existsIn(Path dir) {
        return Files.isRegularFile(dir.resolve(STATE_FILE));
    }

    public static SandboxLayout readOrCreate(Path dir, @Nullable Integer nodes, @Nullable Integer brokers)
            throws IOException {
        if (!existsIn(dir)) {
            return create(dir, nodes == null ? 1 : nodes, brokers == null ? 1 : brokers);
        }
        SandboxLayout layout = read(dir);
        layout.requireCount("node", layout.nodes, nodes);
        layout.requireCount("broker", layout.brokers, brokers);
        return layout;
    }

    private void requireCount(String kind, int count, @Nullable Integer wanted) {
        if (wanted != null && wanted != count) {
            throw new SandboxException("The sandbox in %s has %d %s(s), not %d. Leave out --%3$ss, or use a new folder."
                    .formatted(dir, count, kind, wanted));
        }
    }

    public static SandboxLayout read(Path dir) throws IOException {
        Path file = dir.resolve(STATE_FILE);
        String problem = file + " is damaged, or was written by another version of Tailrace. Use a new folder.";
        try (InputStream in = Files.newInputStream(file)) {
            Properties stored = new Properties();
            stored.load(in);
            int nodes = Integer.parseInt(stored.getProperty("nodes", ""));
            int brokers = Integer.parseInt(stored.getProperty("brokers", "1"));
            if (!FORMAT.equals(stored.getProperty("format"))
                    || Math.min(nodes, brokers) < 1
                    || Math.max(nodes, brokers) > MAX_NODES) {
                throw new SandboxException(problem);
            }
            String console = Port.CONSOLE.key(1);
            if (!stored.containsKey(console)) {
                // A folder from before there was a console gains a port for it.
                do {
                    stored.put(console, Ports.choose(1).get(0).toString());
                } while (Collections.frequency(stored.values(), stored.get(console)) > 1);
                Files.writeString(file, "\n" + console + "=" + stored.get(console) + "\n", StandardOpenOption.APPEND);
            }
            Map<String, Integer> ports = new HashMap<>();
            portKeys(nodes, brokers).forEach(key -> ports.put(key, Integer.valueOf(stored.getProperty(key, ""))));
            // A folder from before there were metrics has no ports for them, and its services take any.
            metricsKeys(nodes).forEach(key -> ports.put(key, Integer.valueOf(stored.getProperty(key, "0"))));
            return new SandboxLayout(dir, nodes, brokers, ports);
        } catch (IllegalArgumentException e) {
            throw new SandboxException(problem, e);
        }
    }

    private static SandboxLayout create(Path dir, int nodes, int brokers) throws IOException {
        List<String> keys = Stream.concat(portKeys(nodes, brokers).stream(), metricsKeys(nodes))
                .toList();
        Iterator<Integer> free = Ports.choose(keys.size()).iterator();
        Map<String, Integer> ports = new HashMap<>();
        keys.forEach(key -> ports.put(key, free.next()));
        SandboxLayout layout = new SandboxLayout(dir, nodes, brokers, ports);
        layout.refuseToOverwrite();

        Map<String, String> stored = new HashMap<>(
                Map.of("format", FORMAT, "nodes", String.valueOf(nodes), "brokers", String.valueOf(brokers)));
        ports.forEach((key, port) -> stored.put(key, String.valueOf(port)));
        TextFiles.writeProperties(dir.resolve(STATE_FILE), stored);
        return layout;
    }

    private static List<String> portKeys(int nodes, int brokers) {
        List<String> keys = new ArrayList<>(
                Stream.of(Port.values()).map(port -> port.key(1)).toList());
        IntStream.rangeClosed(1, nodes).forEach(node -> keys.add(JMX_KEY + node));
        IntStream.rangeClosed(2, brokers)
                .forEach(id -> keys.addAll(List.of(Port.KAFKA.key(id), Port.CONTROLLER.key(id))));
        return keys;
    }

    private static Stream<String> metricsKeys(int nodes) {
        return services(nodes).map(METRICS_KEY::concat);
    }

    /** The names of the agents and the reconciler. */
    static Stream<String> services(int nodes) {
        return Stream.concat(
                IntStream.rangeClosed(1, nodes).mapToObj(Part.AGENT::processName),
                Stream.of(Part.RECONCILER.processName()));
    }

    private void refuseToOverwrite() {
        List<String> ours = new ArrayList<>(List.of(ENDPOINTS_FILE, SETTINGS_FILE, PIPELINE_FILE));
        for (Part part : Part.values()) {
            IntStream.rangeClosed(1, nodes)
                    .forEach(node -> ours.add(part.isOnEachNode() ? part.processName(node) : part.processName()));
        }
        IntStream.rangeClosed(2, brokers).forEach(id -> ours.add(Part.KAFKA.processName(id)));
        for (String name : ours) {
            if (Files.exists(dir.resolve(name))) {
                throw new SandboxException(
                        "%s holds %s, which a sandbox would overwrite. Use an empty folder.".formatted(dir, name));
            }
        }
    }

    /** Nodes share their ports, as drivers expect, so each has its own loopback address. */
    public static String nodeHost(int node) {
        return "127.0.0." + node;
    }

    /** Where {@code tailrace apply} stores secrets for the worker. */
    public Path secrets() {
        return dir.resolve(Part.CONNECT.processName()).resolve("secrets");
    }

    public Path consoleToken() {
        return dir.resolve(Part.CONSOLE.processName()).resolve("token");
    }

    public int port(Port port) {
        return port(port, 1);
    }

    /** Each broker, counted from 1, has Kafka's two ports. */
    public int port(Port port, int broker) {
        return Objects.requireNonNull(ports.get(port.key(broker)), "no such broker");
    }

    public int jmxPort(int node) {
        return Objects.requireNonNull(ports.get(JMX_KEY + node), "no such node");
    }

    public int metricsPort(String service) {
        return Objects.requireNonNull(ports.get(METRICS_KEY + service), "no such agent or reconciler");
    }

    public String address(Port port) {
        return HOST + ":" + port(port);
    }
}
