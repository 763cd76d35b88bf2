package io.tailrace.pipeline.publish;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.metrics.ThrottledLog;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Upholds <b>Harmless</b>: what cannot be published goes to the parked topic with its reason, and the rest flows on. */
public record ParkedWriter(Parked.Stage stage, Topics topics, Outbox<?> outbox, ThrottledLog log, InstantSource clock) {
    private static final Logger LOG = LoggerFactory.getLogger(ParkedWriter.class);

    /** @param table with empty names for bytes of the commit log that belong to no known table */
    public void park(TableName table, String origin, String reason, byte[] payload) {
        new Parked(stage, reason, table.keyspace(), table.table(), origin, clock.instant())
                .records(topics.names(), topics.partitions(), payload)
                .forEach(outbox::send);
        String subject = table.table().isEmpty() ? "the commit log" : table.toString();
        log.add(
                subject,
                total -> LOG.warn(
                        "Parked {} from {} since the start, the latest at {}: {}. See `tailrace parked list`.",
                        total,
                        subject,
                        origin,
                        reason));
    }
}
