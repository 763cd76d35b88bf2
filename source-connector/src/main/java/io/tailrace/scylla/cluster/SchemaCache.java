package io.tailrace.scylla.cluster;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.SchemaRows;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.support.errors.UnavailableException;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The definitions in the listed keyspaces, read again whenever the schema's version changes. Any thread may ask. */
public final class SchemaCache {
    /** @param absent the tables that are proved not to exist under this version */
    private record Reading(
            @Nullable UUID version,
            String cluster,
            boolean isScylla,
            Map<TableName, TableDefinition> tables,
            Set<TableName> absent) {}

    private final ScyllaCluster cluster;
    private final Set<String> keyspaces;
    private volatile Reading reading = new Reading(null, "", false, Map.of(), Set.of());
    private volatile boolean isDoubted;

    SchemaCache(ScyllaCluster cluster, ScyllaSettings settings) {
        this.cluster = cluster;
        this.keyspaces = settings.tables().stream().map(TableName::keyspace).collect(Collectors.toSet());
    }

    public String clusterName() {
        return reading.cluster();
    }

    /** Whether the server is ScyllaDB itself, and so knows its additions to CQL. */
    public boolean isScylla() {
        return reading.isScylla();
    }

    /** As they are at this moment. */
    public Map<TableName, TableDefinition> tables() {
        Row local = cluster.local("SELECT schema_version, cluster_name FROM system.local WHERE key = 'local'").stream()
                .findFirst()
                .orElseThrow(
                        () -> new UnavailableException("A node does not describe itself. Wait until it has started."));
        UUID version = local.getUuid(0);
        synchronized (this) {
            if (isDoubted || version == null || !version.equals(reading.version())) {
                boolean isScylla = !cluster.local(
                                "SELECT id FROM system_schema.tables WHERE keyspace_name = 'system_schema' AND table_name = 'scylla_tables'")
                        .isEmpty();
                reading = new Reading(
                        version,
                        String.valueOf(local.getString(1)),
                        isScylla,
                        SchemaRows.readScylla(keyspaces, isScylla, cluster::local).stream()
                                .collect(Collectors.toMap(TableDefinition::name, table -> table)),
                        ConcurrentHashMap.newKeySet());
                isDoubted = false;
            }
            return reading.tables();
        }
    }

    /** The same table under its present definition. */
    public TableDefinition current(TableDefinition known) {
        TableDefinition table = tables().get(known.name());
        if (table == null || !table.id().equals(known.id())) {
            throw new UnavailableException(known.name() + " left the schema while it was read.");
        }
        return table;
    }

    /** For a table that {@link #tables} lacks. It throws unless the nodes confirm that. */
    void requireAbsent(TableName name) {
        Set<TableName> absent = reading.absent();
        if (!absent.contains(name) && !NodeSurvey.provesAbsence(cluster.onEachNode(NodeSurvey.existenceQuery(name)))) {
            throw doubt(name);
        }
        absent.add(name);
    }

    /** Has the schema read again, since what it says of this table cannot be all. */
    UnavailableException doubt(TableName name) {
        isDoubted = true;
        return new UnavailableException(
                "One node's schema lacks " + name
                        + ", and the nodes do not confirm that it is gone. Wait for them to agree, or start those that are down.");
    }
}
