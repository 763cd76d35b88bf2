package io.tailrace.cql;

import io.tailrace.core.tables.TableDefinition;
import java.util.Map;
import java.util.Set;

/**
 * A table or a materialized view as one node sees it.
 *
 * @param cdc the table's option; false for every view
 * @param masked the columns that are declared {@code MASKED WITH}, whether or not the node has masking switched on
 * @param durableWrites its keyspace's option. Without it, writes bypass the commit log.
 * @param keyspaceAlteredAt the write time of that option, which every schema change in the keyspace writes again
 * @param replication its keyspace's option, with the strategy under {@code class}
 */
public record NodeTable(
        TableDefinition definition,
        boolean cdc,
        Set<String> masked,
        boolean durableWrites,
        long keyspaceAlteredAt,
        Map<String, String> replication) {}
