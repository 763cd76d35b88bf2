package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One agent in a 256 MB heap publishes the same rows from the commit log and from a snapshot. Run it with {@code -Dit.test=SnapshotBenchmark}. */
class SnapshotBenchmark {
    private static final int ROWS = Integer.getInteger("snapshot.rows", 5_000_000);
    private static final int PER_PARTITION = 50;

    @TempDir
    Path scratch;

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void snapshotAgainstCommitLog() throws Exception {
        Stack.startInstead(options -> options.nodes(1).only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY));
        Stack.createKeyspace("bench", 1);
        Stack.source()
                .changeSchema(
                        "CREATE TABLE bench.t (p int, c int, name text, amount bigint, score double, PRIMARY KEY (p, c)) WITH cdc = true");
        CqlSession session = Stack.source().session();
        PreparedStatement insert =
                session.prepare("INSERT INTO bench.t (p, c, name, amount, score) VALUES (?, ?, ?, ?, ?)");
        IntStream.range(0, ROWS / PER_PARTITION).parallel().forEach(p -> {
            BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
            IntStream.range(0, PER_PARTITION)
                    .forEach(c -> batch.addStatement(insert.bind(p, c, "name " + p * 31 + c, (long) p * c, p / 7.0)));
            session.execute(batch.build());
        });
        // Or the node's own flush and compaction would fall into the measured time.
        new Nodetool(1).flush("bench");
        new Nodetool(1).compact("bench");

        double log = seconds("log", "never");
        double snapshot = seconds("snapshot", "initial");
        System.out.printf("Benchmark: the snapshot takes %.2f of the commit log's time%n", snapshot / log);
    }

    /** From the first event in Kafka to the last. */
    private double seconds(String prefix, String mode) throws IOException {
        Path settings = Files.write(
                scratch.resolve(prefix + ".properties"),
                List.of(
                        "topic.prefix=" + prefix,
                        "kafka.bootstrap.servers=" + Stack.endpoints().kafka(),
                        "schema.registry.url=" + Stack.endpoints().registry(),
                        "cassandra.config="
                                + Stack.sandbox()
                                        .folder("cassandra-1")
                                        .resolve("cassandra.yaml")
                                        .toAbsolutePath(),
                        "cassandra.jmx.port=" + Stack.endpoints().jmxPort(1),
                        "offset.backing.store.dir=" + prefix,
                        "snapshot.mode=" + mode,
                        "snapshot.max.events.per.second=" + Integer.MAX_VALUE));
        try (Run agent = Run.startWithHeap(scratch, "256m", "agent", "--config", settings);
                Admin admin = Stack.admin()) {
            awaitEvents(admin, prefix, 1);
            long start = System.nanoTime();
            Duration cpuBefore = agent.cpuTime();
            awaitEvents(admin, prefix, ROWS);
            double seconds = (System.nanoTime() - start) / 1e9;
            System.out.printf(
                    "Benchmark: %s, %,.0f rows/s, %.2f CPU-s per 100,000%n",
                    prefix, ROWS / seconds, agent.cpuTime().minus(cpuBefore).toMillis() * 100.0 / ROWS);
            return seconds;
        }
    }

    private static void awaitEvents(Admin admin, String prefix, int count) {
        await().atMost(Duration.ofMinutes(15))
                .ignoreExceptions()
                .until(() -> Stack.endOffsets(admin, prefix + ".bench.t").values().stream()
                                .mapToLong(Long::longValue)
                                .sum()
                        >= count);
    }
}
