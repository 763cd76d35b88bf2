package io.tailrace.cql;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.tables.TableDefinition;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Table definitions from ScyllaDB's {@code system_schema}, which differs a little from Cassandra's. */
public final class ScyllaSchema {
    private ScyllaSchema() {}

    /**
     * The tables and views of some keyspaces.
     *
     * @param isScylla false for a Cassandra that stands in for it
     * @param query must ask the same node each time
     */
    public static List<TableDefinition> read(
            Set<String> keyspaces, boolean isScylla, Function<String, List<Row>> query) {
        String where = " WHERE keyspace_name IN " + NodeSession.literals(keyspaces);
        return SchemaRows.readSettled(cql -> query.apply(cql + where), !isScylla).stream()
                .map(NodeTable::definition)
                .toList();
    }
}
