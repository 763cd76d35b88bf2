package io.tailrace.scylla.config;

import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.PASSWORD;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ScyllaSource;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.secrets.Tls;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;

/** The connector's settings. Where ScyllaDB's own connector has one that means the same, it has that name. */
public final class ScyllaSettings {
    public static final String ADDRESSES = ScyllaSource.NODES;
    public static final String TABLES = ScyllaSource.TABLES;
    public static final String USER = ScyllaSource.USER;
    public static final String SECRET = ScyllaSource.SECRET;
    public static final String DATACENTER = "scylla.local.dc";
    public static final String CONSISTENCY = "scylla.consistency.level";
    public static final String TLS = ScyllaSource.TLS;
    public static final String CHECK_HOST = "scylla.ssl.hostname.verification";
    static final String CONFIDENCE = "scylla.confidence.window.size";
    static final String RESCAN = "scylla.rescan.window.size";
    static final String WINDOW = "scylla.query.time.window.size";
    static final String INTERVAL = "poll.interval.ms";
    public static final String FETCH_SIZE = "scylla.query.options.fetch.size";
    public static final String CONCURRENCY = "scylla.max.concurrent.queries";
    public static final String METADATA = "scylla.metadata.keyspace";
    static final String SNAPSHOT_MODE = "snapshot.mode";
    public static final String SNAPSHOT_RATE = "snapshot.max.events.per.second";

    private static final String SCYLLA = "scylla.";
    private static final int CQL_PORT = 9042;
    private static final Pattern ADDRESS = Pattern.compile("(?:([\\w.-]+)|\\[([\\w.:%]+)])(?::(\\d{1,5}))?");
    private static final List<String> LEVELS =
            List.of("QUORUM", "LOCAL_QUORUM", "ALL", "ONE", "LOCAL_ONE", "TWO", "THREE");
    private static final Set<String> SHARED = Set.of(
            PipelineSettings.TOPIC_PREFIX,
            PipelineSettings.BOOTSTRAP_SERVERS,
            PipelineSettings.TOPIC_PARTITIONS,
            PipelineSettings.REPLICATION_FACTOR,
            PipelineSettings.MAX_EVENT_BYTES);

    /** The confidence window, the poll interval, the re-scan window and the query window, in milliseconds. */
    public record Timing(long confidence, long interval, long rescan, long width) {}

    private final PipelineSettings values;

    /** @throws SetupException that names the first setting at fault */
    public ScyllaSettings(Map<String, String> given) {
        Set<String> names = definition().names();
        Map<String, String> ours = new HashMap<>(given);
        ours.entrySet()
                .removeIf(entry -> entry.getValue() == null
                        || !(names.contains(entry.getKey())
                                || entry.getKey().startsWith("kafka.")
                                || entry.getKey().startsWith(SCYLLA)));
        given.forEach((name, value) -> {
            String setting = name.replaceFirst("^producer\\.override\\.", "");
            if (value != null && !setting.equals(name) && isProducerTuning(setting)) {
                ours.putIfAbsent("kafka.producer." + setting, value);
            }
        });
        values = PipelineSettings.of(ours, define(PipelineSettings.definition()));
        addresses();
        tables();
        require(
                values.has(USER) == values.has(SECRET),
                values.has(USER) ? SECRET : USER,
                "is not set. A login needs a user and a password.");
        require(LEVELS.contains(upper(CONSISTENCY)), CONSISTENCY, "must be one of " + String.join(", ", LEVELS) + ".");
        require(
                List.of("INITIAL", "NEVER").contains(upper(SNAPSHOT_MODE)),
                SNAPSHOT_MODE,
                "must be initial or never. To take a snapshot again, run tailrace snapshot.");
        require(
                values.integer(RESCAN) > values.integer(CONFIDENCE),
                RESCAN,
                "must be above " + CONFIDENCE + ". Raise it, or lower that.");
        require(
                !values.has(METADATA) || values.string(METADATA).matches("\\w+"),
                METADATA,
                "must be a keyspace's name, without quotes.");
        boolean hasStore = values.has("scylla.ssl.truststore.path") || values.has("scylla.ssl.keystore.path");
        require(
                values.bool(TLS) || !hasStore,
                TLS,
                "is false although certificates are given. Set it to true, or remove them.");
    }

    /** Such an override applies to the tasks' own producers too. Their connection and login are those of {@code kafka.*}. */
    private static boolean isProducerTuning(String setting) {
        return ProducerConfig.configNames().contains(setting)
                && !AdminClientConfig.configNames().contains(setting);
    }

    public static ConfigDef definition() {
        ConfigDef definition = RegistrySettings.define(new ConfigDef());
        PipelineSettings.definition().configKeys().values().stream()
                .filter(key -> SHARED.contains(key.name))
                .forEach(definition::define);
        return define(definition);
    }

    private static ConfigDef define(ConfigDef definition) {
        // ScyllaDB's own connector says path where Kafka says location.
        Tls.define(new ConfigDef(), SCYLLA)
                .configKeys()
                .values()
                .forEach(key -> definition.define(
                        key.name.replace(".location", ".path"),
                        key.type,
                        key.defaultValue,
                        key.importance,
                        key.documentation));
        return definition
                .define(
                        ADDRESSES,
                        LIST,
                        NO_DEFAULT_VALUE,
                        Importance.HIGH,
                        "Comma-separated list of a few nodes, as host:port.")
                .define(
                        TABLES,
                        LIST,
                        NO_DEFAULT_VALUE,
                        Importance.HIGH,
                        "Comma-separated list of the tables to capture, as keyspace.table.")
                .define(USER, STRING, null, Importance.HIGH, "The user name for ScyllaDB.")
                .define(SECRET, PASSWORD, null, Importance.HIGH, "The password of scylla.user.")
                .define(
                        DATACENTER,
                        STRING,
                        null,
                        Importance.MEDIUM,
                        "The datacenter to query. The default is that of the listed nodes.")
                .define(
                        CONSISTENCY,
                        STRING,
                        "QUORUM",
                        Importance.MEDIUM,
                        "The consistency level of reads. It must overlap that of your writes.")
                .define(TLS, BOOLEAN, false, Importance.MEDIUM, "Whether to connect with TLS.")
                .define(CHECK_HOST, BOOLEAN, true, Importance.LOW, "Whether to verify the nodes' host names.")
                .define(
                        CONFIDENCE,
                        INT,
                        500,
                        Range.atLeast(0),
                        Importance.MEDIUM,
                        "How many milliseconds behind the present the log is first read.")
                .define(
                        RESCAN,
                        INT,
                        30_000,
                        Range.atLeast(1000),
                        Importance.MEDIUM,
                        "How many milliseconds behind the present the log is read again, for late writes.")
                .define(
                        WINDOW,
                        INT,
                        30_000,
                        Range.atLeast(1000),
                        Importance.LOW,
                        "The milliseconds of a backlog in one query. It doubles while queries find nothing.")
                .define(
                        INTERVAL,
                        INT,
                        500,
                        Range.atLeast(10),
                        Importance.MEDIUM,
                        "The minimum milliseconds between first reads of a stream.")
                .define(FETCH_SIZE, INT, 1000, Range.atLeast(1), Importance.LOW, "The page size, in rows.")
                .define(
                        CONCURRENCY,
                        INT,
                        8,
                        Range.between(1, 256),
                        Importance.MEDIUM,
                        "The maximum number of concurrent queries of one task.")
                .define(
                        METADATA,
                        STRING,
                        null,
                        Importance.LOW,
                        "A keyspace that holds the CDC metadata tables in place of the system keyspaces.")
                .define(
                        SNAPSHOT_MODE,
                        STRING,
                        "initial",
                        Importance.MEDIUM,
                        "Whether rows from before capture are published: initial or never.")
                .define(
                        SNAPSHOT_RATE,
                        INT,
                        10_000,
                        Range.atLeast(1),
                        Importance.MEDIUM,
                        "The maximum rows per second of one task's snapshots.");
    }

    private void require(boolean holds, String name, String complaint) {
        if (!holds) {
            throw values.problem(name, complaint);
        }
    }

    private String upper(String name) {
        return values.string(name).toUpperCase(Locale.ROOT);
    }

    /** The shared settings, and the plain values of all others. */
    public PipelineSettings values() {
        return values;
    }

    /** Not yet resolved. */
    public List<InetSocketAddress> addresses() {
        String complaint = "must list nodes as host:port, separated by commas. Put an IPv6 address in brackets.";
        require(!values.list(ADDRESSES).isEmpty(), ADDRESSES, complaint);
        List<InetSocketAddress> addresses = new ArrayList<>();
        for (String text : values.list(ADDRESSES)) {
            Matcher parts = ADDRESS.matcher(text);
            require(parts.matches(), ADDRESSES, complaint);
            int port = parts.group(3) == null ? CQL_PORT : Integer.parseInt(parts.group(3));
            require(port <= 0xffff, ADDRESSES, complaint);
            addresses.add(InetSocketAddress.createUnresolved(parts.group(parts.group(1) == null ? 2 : 1), port));
        }
        return addresses;
    }

    public List<TableName> tables() {
        List<String> names = values.list(TABLES);
        require(
                !names.isEmpty() && names.stream().allMatch(name -> name.matches("\\w+\\.\\w+")),
                TABLES,
                "must list tables as keyspace.table, without quotes or patterns, and separated by commas.");
        return names.stream()
                .distinct()
                .map(name -> name.split("\\.", 2))
                .map(parts -> new TableName(parts[0], parts[1]))
                .toList();
    }

    public ConsistencyLevel consistency() {
        return DefaultConsistencyLevel.valueOf(upper(CONSISTENCY));
    }

    public boolean wantsFirstSnapshot() {
        return upper(SNAPSHOT_MODE).equals("INITIAL");
    }

    public Timing timing() {
        return new Timing(
                values.integer(CONFIDENCE), values.integer(INTERVAL), values.integer(RESCAN), values.integer(WINDOW));
    }

    public SSLContext tls() {
        Map<String, Object> stores = new HashMap<>();
        values.values().forEach((name, value) -> stores.put(name.replace(".path", ".location"), value));
        try {
            return Tls.context(stores, SCYLLA);
        } catch (ConfigException e) {
            throw new SetupException(String.valueOf(e.getMessage()), e);
        }
    }
}
