package io.tailrace.sink.iceberg.settings;

import io.tailrace.sink.common.settings.SinkSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;

/** The Iceberg sink's settings. */
public final class IcebergSettings extends SinkSettings {
    public static final String URL = "connection.url";
    public static final String MODE = "mode";
    public static final String TABLE_NAME = "table.name.format";
    public static final String COMMIT_INTERVAL = "commit.interval.ms";
    public static final String FORMAT_VERSION = "format.version";
    public static final String SNAPSHOT_RETENTION = "snapshot.retention.ms";
    public static final String INDEX_DIR = "index.dir";
    public static final String PARTITION_BY = "partition.by";
    public static final String CATALOG = "iceberg.catalog.";
    public static final String TABLE = "iceberg.table.";

    private static final String HISTORY = "history";
    private static final int RETAINED_INTERVALS = 60;
    private static final Duration LEAST_RETENTION = Duration.ofMinutes(10);

    public IcebergSettings(Map<String, String> settings) {
        super(definition(), settings);
    }

    public static ConfigDef definition() {
        return shared().define(
                        URL,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        parsedBy(IcebergSettings::checkUrl, "a folder or a URL"),
                        Importance.HIGH,
                        "A folder for the tables, as `file:///data/lake` or `s3://bucket/lake`, or the http(s) URL of a REST catalog.")
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        "mirror",
                        ConfigDef.CaseInsensitiveValidString.in("mirror", HISTORY),
                        Importance.MEDIUM,
                        "Whether a table holds the current rows, or every version of every row.")
                .define(
                        TABLE_NAME,
                        ConfigDef.Type.STRING,
                        "${keyspace}.${table}",
                        parsedBy(TableNaming::parse, "namespace.table"),
                        Importance.MEDIUM,
                        "The namespace and name of each table. It may use `${keyspace}` and `${table}`.")
                .define(
                        COMMIT_INTERVAL,
                        ConfigDef.Type.LONG,
                        60_000L,
                        Range.between(1000, Duration.ofDays(1).toMillis()),
                        Importance.MEDIUM,
                        "How often a table gets a snapshot with the new rows and its watermark.")
                .define(
                        FORMAT_VERSION,
                        ConfigDef.Type.INT,
                        2,
                        Range.between(2, 3),
                        Importance.MEDIUM,
                        "Iceberg's format: 2 has position deletes, and 3 deletion vectors. A table is upgraded, and never downgraded.")
                .define(
                        SNAPSHOT_RETENTION,
                        ConfigDef.Type.LONG,
                        null,
                        Importance.LOW,
                        "How long a snapshot stays readable after the next has replaced it. If unset, 60 commit intervals, and at least 10 minutes.")
                .define(
                        INDEX_DIR,
                        ConfigDef.Type.STRING,
                        null,
                        Importance.LOW,
                        "A local folder for the index from key to file and position. If unset, the worker's `java.io.tmpdir`.");
    }

    private static void checkUrl(String url) {
        if (!url.matches("(?is)/.*|file:(//(localhost)?)?/([^/].*)?|(?!file:)[a-z][a-z0-9+.:-]*://.+")) {
            throw new ConfigException("Give a folder by its whole path, as in file:///data/lake, or a URL.");
        }
        if (url.matches("(?is)(https?|s3a?|jdbc:[^/]*)://[^/]*@.*|.*[?&;](password|pwd)=.*")) {
            throw new ConfigException("Move the login from the URL to the settings that start with " + CATALOG);
        }
    }

    @Override
    protected boolean shapesRows(String name) {
        return !name.startsWith("iceberg.") && (super.shapesRows(name) || name.startsWith(PARTITION_BY));
    }

    public String url() {
        return getString(URL);
    }

    public boolean isHistory() {
        return HISTORY.equalsIgnoreCase(getString(MODE));
    }

    /** Whether a table may hold what no topic gives back, and so is never built anew. */
    public boolean keepsOldRows() {
        return isHistory() || !passesDeletes();
    }

    public TableNaming naming() {
        return new TableNaming(getString(TABLE_NAME), byTable(TABLE_NAME));
    }

    /** By {@code keyspace.table}. */
    public Map<String, List<PartitionTerm>> partitioning() {
        Map<String, List<PartitionTerm>> terms = new HashMap<>();
        byTable(PARTITION_BY).forEach((table, text) -> terms.put(table, PartitionTerm.parseAll(text)));
        return terms;
    }

    public Duration commitInterval() {
        return Duration.ofMillis(getLong(COMMIT_INTERVAL));
    }

    public int formatVersion() {
        return getInt(FORMAT_VERSION);
    }

    public Duration snapshotRetention() {
        Long given = getLong(SNAPSHOT_RETENTION);
        return given != null
                ? Duration.ofMillis(given)
                : Collections.max(List.of(LEAST_RETENTION, commitInterval().multipliedBy(RETAINED_INTERVALS)));
    }

    /** A file of the sink's that no snapshot has is deleted at this age. So none is committed that has half of it. */
    public Duration orphanAge() {
        return Collections.max(List.of(Duration.ofHours(1), commitInterval().multipliedBy(4)));
    }

    public Path indexDir() {
        return Path.of(Objects.requireNonNullElse(getString(INDEX_DIR), System.getProperty("java.io.tmpdir")));
    }

    /** Iceberg's own properties, under {@link #CATALOG} or {@link #TABLE}. */
    public Map<String, String> passedOn(String prefix) {
        return new HashMap<>(PropertyUtil.propertiesWithPrefix(given(), prefix));
    }
}
