package io.tailrace.scylla.cluster;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.tailrace.core.tables.TableName;
import io.tailrace.scylla.task.TableRefusedException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** What no single node can be trusted to know. Each argument holds the answers of {@link ScyllaCluster#onEachNode}. */
final class NodeSurvey {
    private NodeSurvey() {}

    /** The record's write time, since its value is from before the rows went: a slow node's would be no news. */
    static String truncationQuery(String keyspace) {
        return "SELECT DISTINCT table_uuid, WRITETIME(truncated_at) FROM " + keyspace + ".truncated";
    }

    /**
     * When each table was last truncated, by its id. A node records that once its own rows are gone, and one that joined
     * later or had no tablet of the table does not. What a node that is down knows counts when it is back.
     */
    static Map<UUID, Long> truncations(List<Supplier<List<Row>>> answers) {
        Map<UUID, Long> latest = new HashMap<>();
        TailraceException failure = new UnavailableException("No node of ScyllaDB is connected. Start its nodes.");
        boolean isAnswered = false;
        for (Supplier<List<Row>> answer : answers) {
            try {
                for (Row row : answer.get()) {
                    latest.merge(row.getUuid(0), row.getLong(1) / 1000, Math::max);
                }
                isAnswered = true;
            } catch (TailraceException e) {
                failure = failure instanceof TableRefusedException ? failure : e;
            }
        }
        if (!isAnswered) {
            throw failure;
        }
        return latest;
    }

    /** It names the table and reads next to nothing. */
    static String existenceQuery(TableName table) {
        return "SELECT * FROM " + ScyllaCluster.quote(table) + " LIMIT 1";
    }

    /** A drop empties the sinks, so a gap in one node's schema is no proof: most nodes must deny the table, and none serve it. */
    static boolean provesAbsence(List<Supplier<List<Row>>> answers) {
        int denials = 0;
        for (Supplier<List<Row>> answer : answers) {
            try {
                var unused = answer.get();
                return false;
            } catch (TailraceException e) {
                denials += e.getCause() instanceof InvalidQueryException ? 1 : 0;
            }
        }
        return 2 * denials > answers.size();
    }
}
