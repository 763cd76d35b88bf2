package io.tailrace.scylla;

import io.tailrace.core.TableName;
import io.tailrace.metrics.Tally;
import io.tailrace.topic.Parked;
import io.tailrace.topic.Topics;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Upholds <b>Harmless</b>: what cannot be published goes to the parked topic with its reason, and the rest flows on. */
final class Parking {
    private static final Logger LOG = LoggerFactory.getLogger(Parking.class);

    private final Topics topics;
    private final Outbox outbox;
    private final SourceMetrics metrics;
    private final InstantSource clock;
    private final Tally parked;

    Parking(Topics topics, Outbox outbox, SourceMetrics metrics, InstantSource clock) {
        this.topics = topics;
        this.outbox = outbox;
        this.metrics = metrics;
        this.clock = clock;
        this.parked = new Tally(clock);
    }

    void parkUnreadable(TableName table, String place, String reason) {
        park(table, place, reason + "; write the row again or resync the table, then discard this", new byte[0]);
    }

    void park(TableName table, String place, String reason, byte[] payload) {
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
    void logDue() {
        parked.logDue();
    }
}
