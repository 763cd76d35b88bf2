package io.tailrace.scylla;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.CqlTypeParser;
import io.tailrace.core.SetupException;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.TableName;
import io.tailrace.cql.ScyllaSchema;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What ScyllaDB says of the listed tables: their definitions, CDC options and streams. Any thread may ask. */
final class Catalog {
    private record Reading(
            @Nullable UUID version, String cluster, boolean isScylla, Map<TableName, TableDefinition> tables) {}

    private final Cluster cluster;
    private final ScyllaSettings settings;
    private final InstantSource clock;
    private final Streams vnodes;
    private final Map<UUID, Streams> tablets = new ConcurrentHashMap<>();
    private volatile Reading schema = new Reading(null, "", false, Map.of());

    Catalog(Cluster cluster, ScyllaSettings settings, InstantSource clock) {
        this.cluster = cluster;
        this.settings = settings;
        this.clock = clock;
        this.vnodes = Streams.ofVnodes(cluster, metadata(settings, "system_distributed"));
    }

    private static String metadata(ScyllaSettings settings, String usual) {
        return settings.values().has(ScyllaSettings.METADATA)
                ? Cluster.quote(settings.values().string(ScyllaSettings.METADATA))
                : usual;
    }

    static TableName logOf(TableName table) {
        return new TableName(table.keyspace(), table.table() + "_scylla_cdc_log");
    }

    String clusterName() {
        return schema.cluster();
    }

    /** Whether the server is ScyllaDB itself, and so knows its additions to CQL. */
    boolean isScylla() {
        return schema.isScylla();
    }

    /** The tables of the listed keyspaces, as they are at this moment. */
    Map<TableName, TableDefinition> tables() {
        Row local = cluster.local("SELECT schema_version, cluster_name FROM system.local WHERE key = 'local'")
                .get(0);
        UUID version = local.getUuid(0);
        synchronized (this) {
            if (version == null || !version.equals(schema.version())) {
                Set<String> keyspaces =
                        settings.tables().stream().map(TableName::keyspace).collect(Collectors.toSet());
                boolean isScylla = !cluster.local(
                                "SELECT id FROM system_schema.tables WHERE keyspace_name = 'system_schema' AND table_name = 'scylla_tables'")
                        .isEmpty();
                schema = new Reading(
                        version,
                        String.valueOf(local.getString(1)),
                        isScylla,
                        ScyllaSchema.read(keyspaces, isScylla, cluster::local).stream()
                                .collect(Collectors.toMap(TableDefinition::name, table -> table)));
            }
            return schema.tables();
        }
    }

    /** The same table under its present definition. */
    TableDefinition current(TableDefinition known) {
        TableDefinition table = tables().get(known.name());
        if (table == null || !table.id().equals(known.id())) {
            throw new SetupException(known.name() + " was dropped while it was read.");
        }
        return table;
    }

    Map<TableName, Sighting> look() {
        long now = clock.millis();
        Map<TableName, TableDefinition> tables = tables();
        Map<Streams, NavigableSet<Long>> starts = new HashMap<>();
        Map<TableName, Sighting> sightings = new LinkedHashMap<>();
        for (TableName name : settings.tables()) {
            TableDefinition table = tables.get(name);
            try {
                sightings.put(
                        name,
                        table == null ? new Sighting.Missing() : look(table, tables.get(logOf(name)), starts, now));
            } catch (SetupException e) {
                sightings.put(name, new Sighting.Unknown(String.valueOf(e.getMessage())));
            }
        }
        tablets.keySet()
                .retainAll(tables.values().stream().map(TableDefinition::id).collect(Collectors.toSet()));
        return sightings;
    }

    private Sighting look(
            TableDefinition table, @Nullable TableDefinition log, Map<Streams, NavigableSet<Long>> starts, long now) {
        TableName name = table.name();
        if (table.unsupported().isPresent()) {
            return new Sighting.Refused(
                    table,
                    name + " has a column of a custom type, or one that nests more than " + CqlTypeParser.MAX_DEPTH
                            + " deep, which Tailrace cannot read. Take it off " + ScyllaSettings.TABLES + ".");
        }
        List<Row> rows = cluster.local(
                "SELECT extensions, default_time_to_live FROM " + metadata(settings, "system_schema")
                        + ".tables WHERE keyspace_name = ? AND table_name = ?",
                name.keyspace(),
                name.table());
        CdcOptions options = CdcOptions.parse(
                rows.isEmpty() || log == null
                        ? null
                        : requireNonNull(rows.get(0).getMap(0, String.class, ByteBuffer.class))
                                .get("cdc"));
        String problem = options.problem(name, settings.timing().rescan());
        if (problem != null) {
            return new Sighting.Refused(table, problem);
        }
        UUID logId = requireNonNull(log).id();
        Streams streams = hasTablets(name.keyspace())
                ? tablets.computeIfAbsent(logId, id -> Streams.ofTablets(cluster, metadata(settings, "system"), name))
                : vnodes;
        return new Sighting.Ready(
                table,
                logId,
                options.ttlSeconds() * 1000,
                rows.get(0).getInt(1),
                streams,
                starts.computeIfAbsent(streams, Streams::starts),
                now);
    }

    /** Releases from before tablets lack the column. */
    private boolean hasTablets(String keyspace) {
        return cluster
                .local(
                        "SELECT * FROM " + metadata(settings, "system_schema")
                                + ".scylla_keyspaces WHERE keyspace_name = ?",
                        keyspace)
                .stream()
                .anyMatch(row ->
                        row.getColumnDefinitions().contains("initial_tablets") && !row.isNull("initial_tablets"));
    }
}
