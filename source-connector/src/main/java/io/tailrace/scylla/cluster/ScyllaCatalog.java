package io.tailrace.scylla.cluster;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.CqlTypeParser;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.support.errors.TailraceException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** What ScyllaDB says of the listed tables: their definitions, options, truncations and streams. Any thread may ask. */
public final class ScyllaCatalog {
    /** What the tables of one look share. */
    private record Look(
            long at,
            Map<TableName, TableDefinition> tables,
            Map<UUID, Long> truncations,
            Map<StreamSets, NavigableSet<Long>> starts) {}

    private final ScyllaCluster cluster;
    private final SchemaCache schema;
    private final ScyllaSettings settings;
    private final InstantSource clock;
    private final StreamSets vnodes;
    private final Map<UUID, StreamSets> tablets = new ConcurrentHashMap<>();

    public ScyllaCatalog(ScyllaCluster cluster, ScyllaSettings settings, InstantSource clock) {
        this.cluster = cluster;
        this.schema = new SchemaCache(cluster, settings);
        this.settings = settings;
        this.clock = clock;
        this.vnodes = StreamSets.ofVnodes(cluster, metadata("system_distributed"));
    }

    private String metadata(String usual) {
        return settings.values().has(ScyllaSettings.METADATA)
                ? ScyllaCluster.quote(settings.values().string(ScyllaSettings.METADATA))
                : usual;
    }

    public static TableName logOf(TableName table) {
        return new TableName(table.keyspace(), table.table() + "_scylla_cdc_log");
    }

    public SchemaCache schema() {
        return schema;
    }

    public Map<TableName, CdcTable> look() {
        Look look = new Look(
                clock.millis(),
                schema.tables(),
                NodeSurvey.truncations(cluster.onEachNode(NodeSurvey.truncationQuery(metadata("system")))),
                new HashMap<>());
        Map<TableName, CdcTable> tables = new LinkedHashMap<>();
        for (TableName name : settings.tables()) {
            try {
                tables.put(name, look(name, look));
            } catch (TailraceException e) {
                tables.put(name, new CdcTable.Unknown(e));
            }
        }
        tablets.keySet()
                .retainAll(
                        look.tables().values().stream().map(TableDefinition::id).collect(Collectors.toSet()));
        return tables;
    }

    /** Returns the table, unless the user may not read it, its log or its streams. */
    public TableDefinition requireReadable(CdcTable.Ready ready) {
        ready.streams().of(ready.starts().last(), 0);
        for (TableName table : List.of(ready.table().name(), logOf(ready.table().name()))) {
            cluster.page(SimpleStatement.newInstance(NodeSurvey.existenceQuery(table)), 1, null);
        }
        return ready.table();
    }

    private CdcTable look(TableName name, Look look) {
        TableDefinition table = look.tables().get(name);
        if (table == null) {
            schema.requireAbsent(name);
            return new CdcTable.Missing();
        }
        if (table.unsupported().isPresent()) {
            return new CdcTable.Refused(
                    table,
                    new CaptureStop(
                            CaptureStop.Kind.IMPOSSIBLE,
                            name + " has a column of a custom type, or one that nests more than "
                                    + CqlTypeParser.MAX_DEPTH + " deep, which Tailrace cannot read. Remove it from "
                                    + ScyllaSettings.TABLES + "."));
        }
        TableOptions options =
                TableOptions.read(cluster, metadata("system_schema"), name).orElseThrow(() -> schema.doubt(name));
        CdcOptions cdc = options.cdc();
        TableDefinition log = look.tables().get(logOf(name));
        if (cdc.enabled() && log == null) {
            throw schema.doubt(logOf(name));
        }
        String problem = cdc.problem(name, settings.timing().rescan());
        if (problem != null) {
            return new CdcTable.Refused(
                    table,
                    new CaptureStop(cdc.enabled() ? CaptureStop.Kind.IMPOSSIBLE : CaptureStop.Kind.OFF, problem));
        }
        UUID logId = requireNonNull(log).id();
        StreamSets streams = hasTablets(name.keyspace())
                ? tablets.computeIfAbsent(logId, id -> StreamSets.ofTablets(cluster, metadata("system"), name))
                : vnodes;
        return new CdcTable.Ready(
                table,
                logId,
                cdc.ttlSeconds() * 1000,
                options.defaultTtl(),
                options.others(),
                Math.max(
                        look.truncations().getOrDefault(table.id(), 0L),
                        look.truncations().getOrDefault(logId, 0L)),
                streams,
                look.starts().computeIfAbsent(streams, StreamSets::starts),
                look.at());
    }

    /** Releases from before tablets lack the column. */
    private boolean hasTablets(String keyspace) {
        String cql = "SELECT * FROM " + metadata("system_schema") + ".scylla_keyspaces WHERE keyspace_name = ?";
        return cluster.local(cql, keyspace).stream()
                .anyMatch(row ->
                        row.getColumnDefinitions().contains("initial_tablets") && !row.isNull("initial_tablets"));
    }
}
