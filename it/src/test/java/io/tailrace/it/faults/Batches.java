package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.internal.core.metadata.token.Murmur3Token;
import com.datastax.oss.driver.internal.core.metadata.token.Murmur3TokenFactory;
import io.tailrace.it.Stack;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Faults inside a batch: one mutation of many rows, on one replica, of which some have passed the victim and some not. */
final class Batches {
    private static final int ROWS = 5_000;

    private final Outages outages;
    private final CqlSession session = Stack.source().session();
    private final PreparedStatement insert =
            session.prepare("INSERT INTO " + Workload.LEDGER + " (p, c) VALUES (?, ?)");
    private final NavigableMap<Long, Integer> nodesByToken = new TreeMap<>();
    private final AtomicInteger lastPartition = new AtomicInteger();

    Batches(Outages outages) {
        this.outages = outages;
        for (int node = 1; node <= Stack.NODES; node++) {
            SimpleStatement query = SimpleStatement.newInstance("SELECT tokens FROM system.local");
            for (String token :
                    session.execute(query.setNode(Stack.node(node))).one().getSet(0, String.class)) {
                nodesByToken.put(Long.valueOf(token), node);
            }
        }
    }

    /** The node is claimed, since one that is killed may lose the batch. So is Postgres where it is watched, or the table may be locked. */
    Fault inside(String victim, int node, Outages.Blow blow) {
        String watched = victim.equals("connect") || victim.equals("kafka") ? "postgres" : victim;
        return outages.inside(victim, blow, () -> begin(victim, node), "cassandra-" + node, watched);
    }

    private Outages.Work begin(String victim, int node) {
        int partition = newPartitionOn(node);
        String changes = "cdc." + Workload.LEDGER;
        Gauge output = switch (victim) {
            case "connect" -> new Gauge.InPostgres(partition);
            case "reconciler" -> new Gauge.InTopic("cdc-rows." + Workload.LEDGER, partition);
            default -> new Gauge.InTopic(changes, partition);
        };
        BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
        IntStream.range(0, ROWS).forEach(row -> batch.addStatement(insert.bind(partition, row)));
        BatchStatement statement = batch.build();
        if (victim.startsWith("agent")) {
            awaitInSlices(victim, statement, output);
        } else {
            outages.workload().insist(statement);
            Patience.watch("the batch at " + victim, () -> output.rows() > 0);
        }
        return new Outages.Work() {
            @Override
            public String unfinished() {
                // A frozen Kafka cannot be asked what it holds.
                try (Gauge gauge = victim.equals("kafka") ? new Gauge.InPostgres(partition) : output) {
                    int rows = Patience.get("the batch's rows", gauge::rows);
                    return rows < ROWS ? rows + " of " + ROWS + " rows were in " + gauge : null;
                }
            }

            @Override
            public void close() {
                output.close();
            }
        };
    }

    /** An agent would be done before anyone could react. So it is frozen, and runs for an instant at a time. */
    private void awaitInSlices(String agent, BatchStatement batch, Gauge output) {
        Processes processes = outages.processes();
        processes.pause(agent);
        outages.workload().insist(batch);
        Patience.watch("the batch at " + agent, () -> {
            processes.resume(agent);
            processes.pause(agent);
            return output.rows() > 0;
        });
    }

    private int newPartitionOn(int node) {
        return IntStream.generate(lastPartition::decrementAndGet)
                .filter(partition -> ownerOf(partition) == node)
                .findFirst()
                .orElseThrow();
    }

    private int ownerOf(int partition) {
        Murmur3Token token = (Murmur3Token) new Murmur3TokenFactory()
                .hash(ByteBuffer.allocate(Integer.BYTES).putInt(0, partition));
        Map.Entry<Long, Integer> next = nodesByToken.ceilingEntry(token.getValue());
        return Objects.requireNonNullElse(next, nodesByToken.firstEntry()).getValue();
    }
}
