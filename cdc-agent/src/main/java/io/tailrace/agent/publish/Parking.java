package io.tailrace.agent.publish;

import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.agent.secret.SecretExchange;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableMetrics;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.publish.ParkedWriter;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;

/** Parks what the agent cannot publish, and keeps on the node all that must not leave it. */
public final class Parking {
    private final ParkedWriter parked;
    private final Path stateDir;
    private final TableMetrics counters;
    private final SecretExchange secret;

    public Parking(Topics topics, Outbox<?> outbox, LocalNode node, ThrottledLog tally, InstantSource clock) {
        this.parked = new ParkedWriter(Parked.Stage.AGENT, topics, outbox, tally, clock);
        this.stateDir = node.stateDir();
        this.counters = node.counters();
        this.secret = node.secret();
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
        parked.park(table, origin, reason, payload.toBytes());
        counters.parked(table);
    }
}
