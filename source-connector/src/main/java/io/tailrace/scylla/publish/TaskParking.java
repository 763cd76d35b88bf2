package io.tailrace.scylla.publish;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.support.metrics.ThrottledLog;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Upholds <b>Harmless</b>: what cannot be published goes to the parked topic with its reason, and the rest flows on. */
public final class TaskParking {
    private static final Logger LOG = LoggerFactory.getLogger(TaskParking.class);

    private final Topics topics;
    private final ConnectOutbox outbox;
    private final SourceMetrics metrics;
    private final InstantSource clock;
    private final ThrottledLog parked;

    public TaskParking(Topics topics, ConnectOutbox outbox, SourceMetrics metrics, InstantSource clock) {
        this.topics = topics;
        this.outbox = outbox;
        this.metrics = metrics;
        this.clock = clock;
        this.parked = new ThrottledLog(clock);
    }

    void parkUnreadable(TableName table, String place, String reason) {
        park(table, place, reason + "; write the row again or resync the table, then discard this", new byte[0]);
    }

    public void park(TableName table, String place, String reason, byte[] payload) {
        new Parked(Parked.Stage.SOURCE, reason, table.keyspace(), table.table(), table + "/" + place, clock.instant())
                .records(topics.names(), topics.partitions(), payload)
                .forEach(outbox::send);
        metrics.parked.incrementAndGet();
        parked.add(
                table.toString(),
                total -> LOG.warn(
                        "Parked {} of {} since the start, the latest at {}: {}. See `tailrace parked list`.",
                        total,
                        table,
                        place,
                        reason));
    }

    /** Logs the counts of parked changes that were held back and are now due. */
    public void logDue() {
        parked.logDue();
    }
}
