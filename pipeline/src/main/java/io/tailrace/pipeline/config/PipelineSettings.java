package io.tailrace.pipeline.config;

import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;

import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.MetricsSettings;
import io.tailrace.support.settings.SettingLine;
import io.tailrace.support.settings.Settings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The settings that the services and the commands share. Each adds its own to {@link #definition()}. */
public final class PipelineSettings extends Settings {
    public static final String TOPIC_PREFIX = "topic.prefix";
    public static final String BOOTSTRAP_SERVERS = "kafka.bootstrap.servers";
    public static final String TOPIC_PARTITIONS = "topic.partitions";
    public static final String REPLICATION_FACTOR = "topic.replication.factor";
    public static final String MAX_EVENT_BYTES = "max.event.bytes";
    public static final String CASSANDRA_NODES = "cassandra.nodes";
    public static final String DRIVER_CONFIG = "cassandra.driver.config.file";

    private static final String KAFKA = "kafka.";
    private static final String PRODUCER = "producer.";
    private static final Pattern PREFIX = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\w+://)?[\\w.%:\\[\\]-]+:\\d{1,5}");

    private static final Pattern NODE = Pattern.compile("\\[?([\\w.:%-]+?)]?:(\\d{1,5})");

    private final HttpSchemaRegistry registry;

    private PipelineSettings(@Nullable Path file, List<SettingLine> entries, ConfigDef definition) {
        super(file, entries, definition, KAFKA, kafkaNames());
        try {
            registry = new HttpSchemaRegistry(RegistrySettings.of(values()));
        } catch (ConfigException e) {
            throw new SetupException((file == null ? "" : file + ": ") + e.getMessage(), e);
        }
    }

    /** Reads the file. The definition is {@link #definition()} with the service's own settings added. */
    public static PipelineSettings load(Path file, ConfigDef definition) {
        return load(file, definition, UnaryOperator.identity());
    }

    /** The same, where the file may hold another product's settings, which the translation turns into ours. */
    public static PipelineSettings load(Path file, ConfigDef definition, UnaryOperator<List<SettingLine>> translation) {
        return new PipelineSettings(file, translation.apply(read(file)), definition);
    }

    /** From a connector's configuration, whose references Connect has resolved. */
    public static PipelineSettings of(Map<String, String> configuration, ConfigDef definition) {
        return new PipelineSettings(
                null,
                configuration.entrySet().stream()
                        .map(each -> new SettingLine(
                                0, each.getKey(), each.getValue().strip()))
                        .toList(),
                definition);
    }

    /** A new definition of the shared settings. */
    public static ConfigDef definition() {
        return RegistrySettings.define(
                ConnectClient.define(MetricsSettings.define(new ConfigDef()))
                        .define(
                                TOPIC_PREFIX,
                                ConfigDef.Type.STRING,
                                NO_DEFAULT_VALUE,
                                PipelineSettings::checkPrefix,
                                Importance.HIGH,
                                "The prefix of all topic names for one Cassandra cluster, for example cdc.")
                        .define(
                                BOOTSTRAP_SERVERS,
                                ConfigDef.Type.LIST,
                                NO_DEFAULT_VALUE,
                                PipelineSettings::checkServers,
                                Importance.HIGH,
                                "Comma-separated list of Kafka brokers, as host:port.")
                        .define(
                                TOPIC_PARTITIONS,
                                ConfigDef.Type.INT,
                                4,
                                Range.between(1, 10_000),
                                Importance.MEDIUM,
                                "The number of partitions of each topic. Only used at the first start; change it later with tailrace repartition.")
                        .define(
                                REPLICATION_FACTOR,
                                ConfigDef.Type.SHORT,
                                (short) -1,
                                PipelineSettings::checkReplicationFactor,
                                Importance.MEDIUM,
                                "The replication factor of new topics. -1 is 3, or as many as there are brokers, or the broker's default if that is higher.")
                        .define(
                                MAX_EVENT_BYTES,
                                ConfigDef.Type.INT,
                                8 << 20,
                                Range.between(1 << 10, 1 << 30),
                                Importance.LOW,
                                "The maximum size of an event, in bytes. A larger one is parked.")
                        .define(
                                CASSANDRA_NODES,
                                ConfigDef.Type.LIST,
                                "",
                                Importance.MEDIUM,
                                "Comma-separated list of a few Cassandra nodes of one datacenter, as host:port, for commands that read the cluster. Without it, verify uses the address that an agent reports, or those of the ScyllaDB source.")
                        .define(
                                DRIVER_CONFIG,
                                ConfigDef.Type.STRING,
                                null,
                                Importance.MEDIUM,
                                "Path to a Java driver configuration file, with the username, password and TLS settings for Cassandra."));
    }

    public String topicPrefix() {
        return string(TOPIC_PREFIX);
    }

    public String bootstrapServers() {
        return String.join(",", list(BOOTSTRAP_SERVERS));
    }

    public int topicPartitions() {
        return integer(TOPIC_PARTITIONS);
    }

    /** The replicas of a new topic, or -1 for the broker's default. */
    public short replicationFactor() {
        return (short) integer(REPLICATION_FACTOR);
    }

    public int maxEventBytes() {
        return integer(MAX_EVENT_BYTES);
    }

    /** Those of {@value #CASSANDRA_NODES}, which may be none. */
    public List<InetSocketAddress> cassandraNodes() {
        return list(CASSANDRA_NODES).stream()
                .map(node ->
                        address(CASSANDRA_NODES, node, "must give each node as host:port, with commas between them."))
                .toList();
    }

    public @Nullable Path driverConfig() {
        return has(DRIVER_CONFIG) ? path(DRIVER_CONFIG) : null;
    }

    /** Resolves a host:port that a setting holds. */
    public InetSocketAddress address(String setting, String text, String complaint) {
        Matcher parts = NODE.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xffff) {
            throw problem(setting, complaint);
        }
        InetSocketAddress address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw problem(setting, "names an unknown host. Correct it.");
        }
        return address;
    }

    /** The one client of these settings. It connects on first use. */
    public HttpSchemaRegistry registry() {
        return registry;
    }

    /** A new map of {@code kafka.*} without {@code kafka.producer.*}. */
    public Map<String, Object> clientProperties() {
        Map<String, Object> properties = withPrefix(KAFKA);
        properties.keySet().removeIf(name -> name.startsWith(PRODUCER));
        return properties;
    }

    /** A new map of {@code kafka.*}, overridden by {@code kafka.producer.*}. */
    public Map<String, Object> producerProperties() {
        Map<String, Object> properties = clientProperties();
        properties.putAll(withPrefix(KAFKA + PRODUCER));
        return properties;
    }

    /** A new map of {@code kafka.*} in which producer settings keep {@code producer.}, as Kafka Streams takes them. */
    public Map<String, Object> streamsProperties() {
        return withPrefix(KAFKA);
    }

    private static Set<String> kafkaNames() {
        Set<String> names = new HashSet<>();
        AdminClientConfig.configNames().forEach(name -> names.add(KAFKA + name));
        ConsumerConfig.configNames().forEach(name -> names.add(KAFKA + name));
        ProducerConfig.configNames().forEach(name -> names.addAll(List.of(KAFKA + name, KAFKA + PRODUCER + name)));
        return names;
    }

    private static void checkPrefix(String name, Object value) {
        if (!PREFIX.matcher((String) value).matches()) {
            throw new ConfigException("Use up to 64 letters, digits, _ and -, starting with a letter or digit.");
        }
        if (((String) value).endsWith("-rows")) {
            throw new ConfigException("It may not end in -rows, which marks the row topics of a shorter prefix.");
        }
    }

    private static void checkServers(String name, Object value) {
        List<String> servers = ((List<?>) value)
                .stream().map(String::valueOf).filter(item -> !item.isEmpty()).toList();
        if (servers.isEmpty() || !servers.stream().allMatch(HOST_AND_PORT.asMatchPredicate())) {
            throw new ConfigException("Write each broker as host:port, and separate them by commas.");
        }
    }

    private static void checkReplicationFactor(String name, Object value) {
        short factor = (Short) value;
        if (factor < 1 && factor != -1) {
            throw new ConfigException("Use 1 or more, or -1 for the broker's default.");
        }
    }
}
