package io.tailrace.agent.config;

import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.SetupException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent's settings file. Those settings that only a node has are checked when they are asked for. */
public record AgentSettings(PipelineSettings pipeline) {
    static final String CASSANDRA_CONFIG = "cassandra.config";
    public static final String STATE_DIR = "offset.backing.store.dir";
    static final String CONTACT_POINT = "cassandra.contact.point";
    public static final String CDC_RAW = "cassandra.cdc.raw.dir";
    public static final String DATACENTER = "capture.datacenter";
    static final String READ_AHEAD = "commit.log.read.ahead.enabled";
    public static final String TABLE_INCLUDE = "table.include.list";
    public static final String TABLE_EXCLUDE = "table.exclude.list";
    static final String COLUMN_INCLUDE = "column.include.list";
    public static final String COLUMN_EXCLUDE = "column.exclude.list";
    public static final String COLUMN_UNMASK = "column.unmask.list";

    private static final Logger LOG = LoggerFactory.getLogger(AgentSettings.class);
    /** Segments written under an earlier, larger setting may still wait. */
    private static final long MIN_SECTION_LIMIT = 64 << 20;

    public static AgentSettings load(Path file) {
        return load(file, definition());
    }

    public static AgentSettings load(Path file, ConfigDef definition) {
        DebeziumSettings debezium = new DebeziumSettings(file, definition.names(), LOG::warn);
        return new AgentSettings(PipelineSettings.load(file, definition, debezium::translate));
    }

    public static ConfigDef definition() {
        ConfigDef definition = PipelineSettings.definition()
                .define(
                        CASSANDRA_CONFIG,
                        STRING,
                        null,
                        Importance.HIGH,
                        "Path of the node's cassandra.yaml. If it is not set, the agent looks in $CASSANDRA_CONF, $CASSANDRA_HOME/conf, and the folders of Cassandra's packages and images, such as /etc/cassandra.")
                .define(
                        STATE_DIR,
                        STRING,
                        null,
                        Importance.HIGH,
                        "Folder for this agent's offsets and schema history, not shared with another agent. Required for an agent.")
                .define(
                        CONTACT_POINT,
                        STRING,
                        null,
                        Importance.LOW,
                        "CQL host:port of this node, if the address in cassandra.yaml is not reachable.")
                .define(
                        CDC_RAW,
                        STRING,
                        null,
                        Importance.LOW,
                        "Path of this node's cdc_raw folder, if it is not where cassandra.yaml says.")
                .define(
                        DATACENTER,
                        STRING,
                        null,
                        Importance.MEDIUM,
                        "The one datacenter to capture, which must be this node's. The others then need no agent. If it is not set, all are captured.")
                .define(
                        READ_AHEAD,
                        BOOLEAN,
                        true,
                        Importance.MEDIUM,
                        "Whether to publish what Cassandra has not yet synced. If not, changes take up to commitlog_sync_period.")
                .define(
                        TABLE_INCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Comma-separated list of regular expressions for the keyspace.table names to capture. Empty means every CDC table.")
                .define(
                        TABLE_EXCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Comma-separated list of regular expressions for the keyspace.table names to exclude. Exclusion wins.")
                .define(
                        COLUMN_INCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Comma-separated list of regular expressions for the keyspace.table.column names to publish, in all tables. Empty means all.")
                .define(
                        COLUMN_EXCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Comma-separated list of regular expressions for the keyspace.table.column names whose values stay on the node. A table whose key column matches is not captured.")
                .define(
                        COLUMN_UNMASK,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Comma-separated list of regular expressions for the columns declared MASKED WITH that are published, in clear. Other masked columns stay on the node.");
        return SpoolSettings.define(SnapshotSettings.define(definition));
    }

    public boolean isForNode() {
        return pipeline.has(CASSANDRA_CONFIG) || pipeline.has(STATE_DIR);
    }

    public CassandraYaml yaml() {
        return new CassandraYaml(
                pipeline.has(CASSANDRA_CONFIG)
                        ? pipeline.path(CASSANDRA_CONFIG)
                        : CassandraYamlFinder.find(System.getenv(), Path.of("/")));
    }

    public Path stateDir() {
        if (!pipeline.has(STATE_DIR)) {
            throw pipeline.problem(STATE_DIR, "is not set. Give a folder of the agent's own on the node's disk.");
        }
        return pipeline.path(STATE_DIR);
    }

    /** Empty for all. */
    public String datacenter() {
        return pipeline.has(DATACENTER) ? pipeline.string(DATACENTER) : "";
    }

    public boolean hasCdcRaw(CassandraYaml yaml) {
        return Files.isDirectory(cdcRawPath(yaml));
    }

    private Path cdcRawPath(CassandraYaml yaml) {
        return pipeline.has(CDC_RAW) ? pipeline.path(CDC_RAW) : yaml.cdcRaw();
    }

    Path cdcRaw(CassandraYaml yaml) {
        Path directory = cdcRawPath(yaml);
        if (!Files.isDirectory(directory)) {
            throw new SetupException("There is no cdc_raw folder at " + directory
                    + ". Start Cassandra with cdc_enabled: true, or set " + CDC_RAW + " to where it is.");
        }
        if (!Files.isReadable(directory) || !Files.isWritable(directory)) {
            throw new SetupException(
                    "This user may not read and delete files in " + directory + ". Run the agent as Cassandra's user.");
        }
        return directory;
    }

    public NodeSession session(CassandraYaml yaml) {
        return session(
                pipeline.has(CONTACT_POINT)
                        ? pipeline.address(
                                CONTACT_POINT,
                                pipeline.string(CONTACT_POINT),
                                "must be one host:port, that of this agent's own node.")
                        : yaml.nativeAddress());
    }

    public NodeSession session(InetSocketAddress node) {
        return new NodeSession(node, pipeline.driverConfig());
    }

    public TailOptions tailOptions(CassandraYaml yaml) {
        boolean readAhead = pipeline.bool(READ_AHEAD);
        // Cassandra lets a periodic sync run late before it holds writes back.
        Duration hiddenFor = readAhead && yaml.isMemoryMapped()
                ? Duration.ZERO
                : yaml.syncPeriod().multipliedBy(2).plusMillis(1);
        return new TailOptions(readAhead, hiddenFor, (int)
                Math.min(Integer.MAX_VALUE, Math.max(MIN_SECTION_LIMIT, yaml.segmentBytes())));
    }

    public CaptureFilter filter() {
        return new CaptureFilter(
                patterns(TABLE_INCLUDE),
                patterns(TABLE_EXCLUDE),
                patterns(COLUMN_INCLUDE),
                patterns(COLUMN_EXCLUDE),
                patterns(COLUMN_UNMASK));
    }

    private List<Pattern> patterns(String name) {
        try {
            return pipeline.list(name).stream()
                    .map(regex -> pattern(name, regex))
                    .toList();
        } catch (PatternSyntaxException e) {
            throw pipeline.problem(
                    name,
                    "must be regular expressions, separated by commas: " + e.getDescription()
                            + ". Write .* for any text.");
        }
    }

    /** A bare name would never match, and so would leave in what the user meant to keep out. */
    private Pattern pattern(String name, String regex) {
        boolean isColumn = name.startsWith("column.");
        if (regex.matches(isColumn ? "\\w+(\\\\?\\.\\w+)?" : "\\w+")) {
            throw pipeline.problem(
                    name,
                    "matches whole names. Write each as " + (isColumn ? "keyspace.table.column." : "keyspace.table."));
        }
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    }
}
