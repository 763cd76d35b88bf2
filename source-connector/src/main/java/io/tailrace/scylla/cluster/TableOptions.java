package io.tailrace.scylla.cluster;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a table's {@code WITH} clause has set.
 *
 * @param defaultTtl in seconds
 * @param others all but {@code cdc}, only to be compared
 */
record TableOptions(CdcOptions cdc, int defaultTtl, Map<String, ByteString> others) {
    /** Empty if the node does not list the table. */
    static Optional<TableOptions> read(ScyllaCluster cluster, String keyspace, TableName name) {
        List<Row> rows = select(cluster, keyspace + ".tables", name);
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        Row table = rows.get(0);
        Map<String, ByteString> others = ScyllaCluster.columns(table);
        others.remove("extensions");
        Map<String, ByteBuffer> extensions =
                new HashMap<>(requireNonNull(table.getMap("extensions", String.class, ByteBuffer.class)));
        CdcOptions cdc = CdcOptions.parse(extensions.remove("cdc"));
        extensions.forEach((option, value) -> others.put(option, ByteString.read(value, value.remaining())));
        for (Row more : select(cluster, keyspace + ".scylla_tables", name)) {
            others.put("tablets", ScyllaCluster.columns(more).getOrDefault("tablets", ByteString.EMPTY));
        }
        return Optional.of(new TableOptions(cdc, table.getInt("default_time_to_live"), others));
    }

    private static List<Row> select(ScyllaCluster cluster, String from, TableName name) {
        return cluster.local(
                "SELECT * FROM " + from + " WHERE keyspace_name = ? AND table_name = ?", name.keyspace(), name.table());
    }
}
