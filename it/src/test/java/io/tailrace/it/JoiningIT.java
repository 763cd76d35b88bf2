package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Four times {@code cdc_total_space} is streamed to a node whose spool holds nothing. */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JoiningIT {
    private static final TableName TABLE = new TableName("joining", "t");
    private static final int ROWS = 256;

    @BeforeAll
    static void start() {
        // Each write waits for its sync, which scales the rate of streaming down with the space.
        Stack.startInstead(options -> options.nodes(2)
                .only(Part.AGENT)
                .setting(Part.CASSANDRA, "commitlog_sync", "group")
                .setting(Part.CASSANDRA, "commitlog_sync_group_window", "90ms")
                .setting(Part.CASSANDRA, "commitlog_segment_size", "1MiB")
                .setting(Part.CASSANDRA, "cdc_total_space", "16MiB")
                .setting(Part.AGENT, "commit.log.relocation.max.bytes", "0")
                .setting(Part.AGENT, "commit.log.relocation.full.policy", "hold")
                .setting(Part.AGENT, "column.exclude.list", "joining.t.filling"));
        Stack.source()
                .changeSchema("CREATE KEYSPACE joining WITH durable_writes = false AND replication ="
                        + " {'class': 'SimpleStrategy', 'replication_factor': 2}");
        Stack.source().changeSchema("CREATE TABLE joining.t (p int PRIMARY KEY, filling text)");
        for (int p = 0; p < ROWS; p++) {
            Stack.source()
                    .session()
                    .execute("INSERT INTO joining.t (p, filling) VALUES (?, ?)", p, "x".repeat(1 << 18));
        }
        Stack.source().changeSchema("ALTER KEYSPACE joining WITH durable_writes = true");
        Stack.source().changeSchema("ALTER TABLE joining.t WITH cdc = true");
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    @Order(1)
    void aNodeIsSeenAsDownAndItsReplacementJoinsWhileItsAgentWaits() throws Exception {
        UUID first = Stack.node(1).getHostId();
        UUID second = Stack.node(2).getHostId();
        Stack.sandbox().stop("agent-2");
        awaitDown(first, Set.of());
        Stack.sandbox().stop("cassandra-2");
        awaitDown(first, Set.of(second));

        Path settings = Stack.sandbox().folder("cassandra-2").resolve("cassandra.yaml");
        String yaml = Files.readString(settings);
        Stack.empty(Stack.sandbox().folder("agent-2"));
        Stack.empty(Stack.sandbox().folder("cassandra-2"));
        Files.writeString(settings, yaml);
        CompletableFuture<Void> agent =
                CompletableFuture.runAsync(() -> Stack.sandbox().restart("agent-2"));
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .until(() -> Scraped.health("agent-2").matches("503 .*Cassandra at .* does not answer.*"));

        Stack.options()
                .setting(
                        Part.CASSANDRA,
                        "seed_provider",
                        yaml.replaceAll("(?s).*seed_provider: (.*?),127[.]0[.]0[.]2:\\d+([^\n]*).*", "$1$2"))
                .setting(Part.CASSANDRA, "auto_bootstrap", "true")
                // A replacement asks its seed every 5 s, and gives up after twice this. The first answer can be lost.
                .cassandraProperty("cassandra.ring_delay_ms", "5000")
                .cassandraProperty("cassandra.replace_address_first_boot", "127.0.0.2");
        Stack.disconnect();
        CompletableFuture<Void> node =
                CompletableFuture.runAsync(() -> Stack.sandbox().restart("cassandra-2"));
        await().atMost(Stack.TIMEOUT.multipliedBy(2))
                .until(() -> node.isDone() || log("cassandra-2").contains("Rejecting mutation"));
        assertThat(log("cassandra-2")).doesNotContain("Rejecting mutation").contains("Bootstrap completed");
        node.get();
        agent.get();

        awaitDown(first, Set.of());
        await().atMost(Stack.TIMEOUT).until(() -> snapshotted("agent-2") >= ROWS);
    }

    @Test
    @Order(2)
    void aNodeIsRebuiltWhileKafkaIsDown() throws Exception {
        awaitControl(control -> control.reports(TABLE).values().stream()
                .allMatch(report -> report.snapshot().phase() == SnapshotStatus.Phase.DONE));
        double before = snapshotted("agent-1");
        Stack.sandbox().pause("kafka");
        try {
            new Nodetool(1).rebuild("joining");
        } finally {
            Stack.sandbox().resume("kafka");
        }

        assertThat(log("cassandra-1")).doesNotContain("Rejecting mutation");
        await().atMost(Stack.TIMEOUT).until(() -> snapshotted("agent-1") >= before + ROWS);
    }

    private static double snapshotted(String agent) throws IOException, InterruptedException {
        return Scraped.of(agent).sum("tailrace_agent_snapshot_changes_total", "joining");
    }

    private static void awaitDown(UUID observer, Set<UUID> down) {
        long now = System.currentTimeMillis();
        awaitControl(control -> control.heartbeats().values().stream()
                .anyMatch(beat -> beat.node().equals(observer)
                        && beat.sentAt() > now
                        && beat.down().equals(down)));
    }

    private static void awaitControl(Predicate<ControlLog> condition) {
        try (ControlLog control =
                ControlLog.read(PipelineSettings.load(Stack.sandbox().settingsFile(), PipelineSettings.definition()))) {
            await().atMost(Stack.TIMEOUT).pollInSameThread().until(() -> {
                control.catchUp();
                return condition.test(control);
            });
        }
    }

    private static String log(String process) throws IOException {
        return Files.readString(Stack.sandbox().log(process));
    }
}
