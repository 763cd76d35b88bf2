package io.tailrace.agent.publish;

import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.agent.secret.SecretExchange;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableMetrics;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Upholds <b>Harmless</b>: what cannot be published goes to the parked topic with its reason, and the rest flows on. */
public final class Parking {
    private static final Logger LOG = LoggerFactory.getLogger(Parking.class);

    private final Topics topics;
    private final Outbox outbox;
    private final Path stateDir;
    private final TableMetrics counters;
    private final SecretExchange secret;
    private final ThrottledLog tally;
    private final InstantSource clock;

    public Parking(Topics topics, Outbox outbox, LocalNode node, ThrottledLog tally, InstantSource clock) {
        this.topics = topics;
        this.outbox = outbox;
        this.stateDir = node.stateDir();
        this.counters = node.counters();
        this.secret = node.secret();
        this.tally = tally;
        this.clock = clock;
    }

    public static Path withheldFile(Path stateDir, ChangePosition position) {
        return stateDir.resolve("withheld").resolve(position.file() + "-" + position.offset() + ".v1");
    }

    /** Excluded values are left out. The index counts the changes of its mutation. */
    public void parkChange(
            TableDefinition table, Change change, ChangePosition position, long generation, int index, String reason) {
        Change concealed = secret.get().conceal(table, change);
        park(
                table.name(),
                position + "/" + index,
                reason,
                new ParkedPayload(
                        position, new ParkedPayload.Decoded(table.id(), generation, table.excluded(), concealed)));
    }

    /** What cannot be decoded cannot be concealed, and may hold tables that are not captured, so its bytes stay on the node. */
    public void parkMutation(TableName table, ByteBuffer body, ChangePosition position, String reason)
            throws IOException {
        withhold(table, body, position, reason, false);
    }

    /** Damaged bytes may belong to any table, credentials included, so they always stay on the node. */
    public void parkDamage(ByteBuffer bytes, ChangePosition position, String problem) throws IOException {
        withhold(
                TableMetrics.NO_TABLE,
                bytes,
                position,
                "the commit log is damaged (" + problem + ") and " + bytes.remaining() + " bytes were not published",
                true);
    }

    private void withhold(TableName table, ByteBuffer bytes, ChangePosition position, String reason, boolean damaged)
            throws IOException {
        Path file = withheldFile(stateDir, position);
        Files.createDirectories(stateDir.resolve("withheld"));
        DurableFiles.replace(file, bytes);
        park(
                table,
                position.toString(),
                reason + "; the bytes are on the node, in " + stateDir.resolve("withheld"),
                new ParkedPayload(position, new ParkedPayload.OnNode(damaged)));
    }

    private void park(TableName table, String origin, String reason, ParkedPayload payload) {
        new Parked(Parked.Stage.AGENT, reason, table.keyspace(), table.table(), origin, clock.instant())
                .records(topics.names(), topics.partitions(), payload.toBytes())
                .forEach(outbox::send);
        counters.parked(table);
        String subject = table.equals(TableMetrics.NO_TABLE) ? "the commit log" : table.toString();
        tally.add(
                subject,
                total -> LOG.warn(
                        "Parked {} from {} since the start, the latest at {}: {}. See `tailrace parked list`.",
                        total,
                        subject,
                        origin,
                        reason));
    }
}
