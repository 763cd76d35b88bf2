package io.tailrace.agent.imports;

import io.tailrace.agent.jmx.FlushCount;
import io.tailrace.agent.jmx.JmxSettings;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.NodeSession;
import io.tailrace.support.clocks.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's own counts of a table's flushes and compactions, for an {@link SSTableLedger} to be audited against. */
public final class TableActivity implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableActivity.class);
    private static final Duration RETRY = Duration.ofSeconds(5);
    /** Reading the history scans a week of it, so that gets no more than this part of the time. */
    private static final int HISTORY_SHARE = 20;

    /** @param merged how many partitions the period's compactions merged away */
    record Counts(FlushCount flushes, long merged) {}

    private final NodeSession session;
    private final JmxSettings jmx;
    private Deadline due = Deadline.after(Duration.ZERO);
    private final Set<String> warnings = new HashSet<>();

    /** @param session for this alone, which closes it */
    public TableActivity(NodeSession session, JmxSettings jmx) {
        this.session = session;
        this.jmx = jmx;
    }

    boolean isDue() {
        return due.hasPassed();
    }

    Counts of(TableName table, SSTableLedger.Period period, long until) throws IOException {
        due = Deadline.after(RETRY);
        FlushCount flushes;
        try (NodeControl control = NodeControl.connect(jmx)) {
            flushes = flushCount(control, table);
        }
        if (!period.mayHaveMerged()) {
            due = Deadline.after(Duration.ZERO);
            return new Counts(flushes, 0);
        }
        // Connecting is no part of the scan.
        session.status();
        long askedAt = System.nanoTime();
        Optional<Long> merged = session.partitionsMerged(table, period.since(), until);
        due = Deadline.after(Duration.ofNanos((HISTORY_SHARE - 1) * (System.nanoTime() - askedAt)));
        if (merged.isEmpty()) {
            warnOnce(
                    "An import that is compacted at once can go unnoticed. Grant the agent SELECT on system.compaction_history.");
        }
        return new Counts(flushes, merged.orElse(0L));
    }

    private FlushCount flushCount(NodeControl control, TableName table) throws IOException {
        try {
            return control.flushCount(table);
        } catch (IOException e) {
            if (!(e.getCause() instanceof SecurityException)) {
                throw e;
            }
            warnOnce(
                    "An import of another table's SSTables can go unnoticed. Let the agent read the tables' metrics and java.lang:type=Runtime over JMX.");
            return FlushCount.UNKNOWN;
        }
    }

    private void warnOnce(String warning) {
        if (warnings.add(warning)) {
            LOG.warn("{}", warning);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
