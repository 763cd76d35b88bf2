package io.tailrace.sandbox.layout;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a sandbox's servers listen. They stay the same for the life of its folder. */
public final class Endpoints {
    public static final String DATACENTER = "datacenter1";
    public static final String POSTGRES_USER = "postgres";
    public static final String TOPIC_PREFIX = "cdc";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final SandboxLayout layout;
    private final Set<Part> parts;

    public Endpoints(SandboxLayout layout, Set<Part> parts) {
        this.layout = layout;
        this.parts = Set.copyOf(parts);
    }

    /** With the parts that the folder's last start was asked for. */
    public static Endpoints read(SandboxLayout layout) throws IOException {
        Path file = layout.dir().resolve(SandboxLayout.ENDPOINTS_FILE);
        if (!Files.exists(file)) {
            return new Endpoints(layout, Set.of());
        }
        JsonNode document = JSON.readTree(file.toFile());
        return new Endpoints(
                layout,
                Stream.of(Part.values())
                        .filter(part -> document.has(part.processName()))
                        .collect(Collectors.toSet()));
    }

    /** Whether the sandbox has this server. The agents and the reconciler have no address, and are not known here. */
    public boolean has(Part server) {
        return parts.contains(server) && addresses().containsKey(server);
    }

    public List<InetSocketAddress> cassandra() {
        return IntStream.rangeClosed(1, layout.nodes())
                .mapToObj(node -> new InetSocketAddress(SandboxLayout.nodeHost(node), layout.port(Port.CQL)))
                .toList();
    }

    /** The JMX port, on 127.0.0.1, of a node counted from 1. */
    public int jmxPort(int node) {
        return layout.jmxPort(node);
    }

    /** With a comma between the brokers. */
    public String kafka() {
        return IntStream.rangeClosed(1, layout.brokers())
                .mapToObj(id -> SandboxLayout.HOST + ":" + layout.port(Port.KAFKA, id))
                .collect(Collectors.joining(","));
    }

    /** The base URL of Confluent's REST API. */
    public String registry() {
        return "http://" + layout.address(Port.REGISTRY) + "/apis/ccompat/v7";
    }

    public String connect() {
        return "http://" + layout.address(Port.CONNECT);
    }

    /** A link that logs in, once the console has made its token. */
    public String console() {
        String url = "http://" + layout.address(Port.CONSOLE) + "/";
        try {
            return url + "#token=" + Files.readString(layout.consoleToken()).strip();
        } catch (IOException notYet) {
            return url;
        }
    }

    /** Where {@code agent-N} or {@code reconciler} serves {@code /metrics} and {@code /health}. */
    public String metrics(String service) {
        return "http://" + SandboxLayout.HOST + ":" + layout.metricsPort(service);
    }

    /** For psql and other users of libpq. */
    public String postgres() {
        return "postgresql://" + POSTGRES_USER + "@" + layout.address(Port.POSTGRES) + "/postgres";
    }

    /** Connect as {@link #POSTGRES_USER}, with any password. */
    public String jdbcUrl() {
        return "jdbc:postgresql://" + layout.address(Port.POSTGRES) + "/postgres";
    }

    public String elasticsearch() {
        return "http://" + layout.address(Port.ELASTICSEARCH);
    }

    public String openSearch() {
        return "http://" + layout.address(Port.OPENSEARCH);
    }

    public String redis() {
        return "redis://" + layout.address(Port.REDIS);
    }

    /** A table lies in {@code <keyspace>/<table>} of this folder. */
    public Path iceberg() {
        return layout.dir().resolve(Part.ICEBERG.processName());
    }

    public List<String> cassandraAddresses() {
        return cassandra().stream()
                .map(node -> node.getHostString() + ":" + node.getPort())
                .toList();
    }

    public String address(Part server) {
        return String.valueOf(addresses().get(server));
    }

    private Map<Part, Object> addresses() {
        return new EnumMap<>(Map.of(
                Part.CASSANDRA, cassandraAddresses(),
                Part.KAFKA, kafka(),
                Part.REGISTRY, registry(),
                Part.POSTGRES, postgres(),
                Part.ELASTICSEARCH, elasticsearch(),
                Part.OPENSEARCH, openSearch(),
                Part.REDIS, redis(),
                Part.ICEBERG, "file://" + iceberg(),
                Part.CONNECT, connect(),
                Part.CONSOLE, console()));
    }

    public void write(Map<String, Long> pids) throws IOException {
        Map<String, Object> document = new LinkedHashMap<>();
        addresses().forEach((part, address) -> {
            if (parts.contains(part)) {
                document.put(part.processName(), address);
            }
        });
        Map<String, String> metrics = new LinkedHashMap<>();
        SandboxLayout.services(layout.nodes())
                .filter(service -> pids.containsKey(service) && layout.metricsPort(service) != 0)
                .forEach(service -> metrics.put(service, metrics(service)));
        document.put("metrics", metrics);
        document.put("pids", pids);
        TextFiles.replacePrivately(
                layout.dir().resolve(SandboxLayout.ENDPOINTS_FILE),
                JSON.writerWithDefaultPrettyPrinter().writeValueAsString(document) + "\n");
    }
}
