package io.tailrace.agent.jmx;

import io.tailrace.core.tables.TableName;
import java.io.IOException;

/**
 * How often a table has been flushed since the node's start.
 *
 * @param nodeStartedAt in milliseconds; the ids of that run's segments count up from a moment after it
 * @param begun at least as many as had ended before the reading
 * @param ended at most as many as had ended after it
 */
public record FlushCount(long nodeStartedAt, long begun, long ended) {
    /** Of a run that no flush belongs to. */
    public static final FlushCount UNKNOWN = new FlushCount(Long.MAX_VALUE, 0, 0);

    static FlushCount read(JmxConnection node, TableName table) throws IOException {
        String metric = "org.apache.cassandra.metrics:type=Table,keyspace=" + table.keyspace() + ",scope="
                + table.table() + ",name=";
        long startedAt = node.<Long>get("java.lang:type=Runtime", "StartTime");
        long begun = node.<Long>get(metric + "MemtableSwitchCount", "Count");
        return new FlushCount(startedAt, begun, begun - node.<Long>get(metric + "PendingFlushes", "Count"));
    }

    /** The most flushes of the present run that can have ended between the two readings. */
    public long since(FlushCount earlier) {
        return begun - (earlier.nodeStartedAt == nodeStartedAt ? earlier.ended : 0);
    }
}
