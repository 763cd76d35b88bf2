package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Endpoints;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A Cassandra node with CDC on, and its commit log settings as shipped. */
public final class CassandraNode extends Server {
    public static final String LOGBACK = """
            <configuration>
              <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
                <encoder><pattern>%date %level %logger{0} - %message%n</pattern></encoder>
              </appender>
              <root level="INFO"><appender-ref ref="out"/></root>
            </configuration>
            """;

    private static final String PROPERTY = "-D";

    private final int node;
    private final String host;
    private final ServerOptions options;

    public CassandraNode(SandboxLayout layout, int node, ServerOptions options) {
        super(Part.CASSANDRA, Part.CASSANDRA.processName(node), layout);
        this.node = node;
        this.host = SandboxLayout.nodeHost(node);
        this.options = options;
    }

    static Path yaml(SandboxLayout layout, int node) {
        return layout.dir().resolve(Part.CASSANDRA.processName(node)).resolve("cassandra.yaml");
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        Path yaml = TextFiles.writeLines(yaml(layout, node), settings(), ": ");
        Path jamm = Jvm.jars(options.cassandraServer).stream()
                .filter(jar -> jar.getFileName().toString().startsWith("jamm-"))
                .findFirst()
                .orElseThrow();
        List<String> arguments = new ArrayList<>(List.of(
                "-javaagent:" + jamm,
                "-Xmn192m",
                "-Djdk.attach.allowAttachSelf=true",
                "-Dlogback.configurationFile=" + TextFiles.replace(folder.resolve("logback.xml"), LOGBACK),
                "-Dcassandra.config=" + yaml.toUri(),
                "-Dcassandra-foreground=yes",
                "-Dcassandra.storagedir=" + folder,
                "-Dcassandra.triggers_dir=" + Files.createDirectories(folder.resolve("triggers")),
                "-Dcassandra.jmx.local.port=" + layout.jmxPort(node),
                // Tokens are fixed and nothing streams, so the nodes join together, without the usual waits.
                "-Dcassandra.allow_unsafe_join=true",
                "-Dcassandra.skip_wait_for_gossip_to_settle=0",
                "-Dcassandra.ring_delay_ms=2000",
                "-Dcassandra.shutdown_announce_in_ms=0"));
        options.cassandraProperties.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
        options.settingsOf(name).forEach((setting, value) -> {
            if (setting.startsWith(PROPERTY)) {
                arguments.add(setting + "=" + value);
            }
        });
        if (!options.datacenters.isEmpty()) {
            Map<String, String> place =
                    Map.of("dc", options.datacenters.getOrDefault(node, Endpoints.DATACENTER), "rack", "rack1");
            Path file = TextFiles.writeProperties(folder.resolve("cassandra-rackdc.properties"), place);
            arguments.add("-Dcassandra-rackdc.properties=" + file.toUri());
        }
        arguments.addAll(CassandraModules.openingOptions());
        arguments.add("org.apache.cassandra.service.CassandraDaemon");
        return Jvm.withClassPath(options.cassandraServer, Jvm.command(options.cassandraJava, folder, 1024, arguments));
    }

    private Map<String, Object> settings() {
        String seeds = ring().stream()
                .map(seed -> SandboxLayout.nodeHost(seed) + ":" + layout.port(Port.GOSSIP))
                .collect(Collectors.joining(","));
        long token = Long.MIN_VALUE + 1 + Long.divideUnsigned(-1L, layout.nodes()) * (node - 1);
        Map<String, Object> yaml = new LinkedHashMap<>();
        yaml.put("cluster_name", "tailrace-sandbox");
        yaml.put("partitioner", "org.apache.cassandra.dht.Murmur3Partitioner");
        yaml.put("endpoint_snitch", options.datacenters.isEmpty() ? "SimpleSnitch" : "GossipingPropertyFileSnitch");
        yaml.put("num_tokens", 1);
        yaml.put("initial_token", quoted(token));
        yaml.put("auto_bootstrap", false);
        yaml.put(
                "seed_provider",
                "[{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: %s}]}]"
                        .formatted(quoted(seeds)));
        yaml.put("listen_address", host);
        yaml.put("rpc_address", host);
        yaml.put("storage_port", layout.port(Port.GOSSIP));
        yaml.put("native_transport_port", layout.port(Port.CQL));
        yaml.put("data_file_directories", "[" + quoted(folder.resolve("data")) + "]");
        yaml.put("saved_caches_directory", quoted(folder.resolve("saved_caches")));
        yaml.put("hints_directory", quoted(folder.resolve("hints")));
        yaml.put("commitlog_directory", quoted(folder.resolve("commitlog")));
        yaml.put("cdc_raw_directory", quoted(folder.resolve("cdc_raw")));
        yaml.put("cdc_enabled", true);
        if (!options.cassandraServer.startsWith("cassandra-4")) {
            yaml.put("dynamic_data_masking_enabled", true);
        }
        // These two have no default in the code; the values are those of the shipped cassandra.yaml.
        yaml.put("commitlog_sync", "periodic");
        if (options.settings(part).getOrDefault("commitlog_sync", "periodic").equals("periodic")) {
            putMillis(yaml, "commitlog_sync_period", 10_000);
        }
        yaml.put("auto_snapshot", false);
        // A node that waits its turn for a core is slow, not down.
        yaml.put("phi_convict_threshold", 16);
        Stream.of(
                        "read_request",
                        "range_request",
                        "write_request",
                        "counter_write_request",
                        "cas_contention",
                        "request")
                .forEach(kind -> putMillis(yaml, kind + "_timeout", 30_000));
        yaml.putAll(options.settings(part, name));
        yaml.keySet().removeIf(setting -> setting.startsWith(PROPERTY));
        return yaml;
    }

    /** The nodes of this one's cluster, which are all unless a test has given some another name. */
    private List<Integer> ring() {
        IntFunction<String> cluster =
                number -> options.settingsOf(Part.CASSANDRA.processName(number)).getOrDefault("cluster_name", "");
        return IntStream.rangeClosed(1, layout.nodes())
                .filter(peer -> cluster.apply(peer).equals(cluster.apply(node)))
                .boxed()
                .toList();
    }

    /** Units moved from the names to the values in 4.1. */
    private void putMillis(Map<String, Object> yaml, String name, int millis) {
        if (options.cassandraServer.equals("cassandra-4.0")) {
            yaml.put(name + "_in_ms", millis);
        } else {
            yaml.put(name, millis + "ms");
        }
    }

    private static String quoted(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    /** Ready once it serves CQL, knows the whole ring, and it and every running peer see each other. */
    @Override
    public boolean isReady() throws IOException {
        if (!Ports.isListening(listensOn().get(0))) {
            return false;
        }
        for (int peer : ring()) {
            boolean isRunning =
                    new CassandraNode(layout, peer, options).process.find().isPresent();
            if (isRunning && !(sees(node, peer) && sees(peer, node))) {
                return false;
            }
        }
        return true;
    }

    @SuppressWarnings("BanJNDI") // The peer is our own child process, on loopback.
    private boolean sees(int observer, int other) throws IOException {
        JMXServiceURL url = new JMXServiceURL(
                "service:jmx:rmi:///jndi/rmi://" + SandboxLayout.HOST + ":" + layout.jmxPort(observer) + "/jmxrmi");
        try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
            MBeanServerConnection beans = connector.getMBeanServerConnection();
            ObjectName storage = new ObjectName("org.apache.cassandra.db:type=StorageService");
            return Boolean.TRUE.equals(beans.getAttribute(storage, "NativeTransportRunning"))
                    && ((Map<?, ?>) beans.getAttribute(storage, "TokenToEndpointMap")).size() == ring().size()
                    && ((List<?>) beans.getAttribute(storage, "LiveNodes")).contains(SandboxLayout.nodeHost(other));
        } catch (JMException e) {
            throw new IOException(e);
        }
    }

    @Override
    public List<InetSocketAddress> listensOn() {
        return List.of(
                new InetSocketAddress(host, layout.port(Port.CQL)),
                new InetSocketAddress(host, layout.port(Port.GOSSIP)),
                Ports.loopback(layout.jmxPort(node)));
    }

    @Override
    public String description() {
        return host + ":" + layout.port(Port.CQL);
    }
}
