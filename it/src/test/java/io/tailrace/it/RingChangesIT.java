package io.tailrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.layout.Part;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/**
 * What operators do to a ring, under writes and during a resync. The first node's snapshot is too slow to end before the last test,
 * so no resync completes until then, and none can hide a change that was lost.
 */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RingChangesIT {
    private static final String RATE = "snapshot.max.events.per.second";
    private static final int STOCK = 3000;
    private static final int GHOST = -1;
    private static final RingMember THIRD = new RingMember(3);

    @TempDir
    static Path scratch;

    @BeforeAll
    static void start() throws Exception {
        Stack.startInstead(options -> options.nodes(3)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES)
                .setting("agent-1", RATE, "1")
                // How long it runs on after its decommission, which is 30 s as shipped.
                .setting(THIRD.node(), "-Dcassandra.ring_delay_ms", "10000"));
        for (String keyspace : List.of("live", "still")) {
            Stack.createKeyspace(keyspace, 2);
            Stack.source().changeSchema("CREATE TABLE " + keyspace + ".t (p int PRIMARY KEY, v int) WITH cdc = true");
        }
        Stack.execute("UPDATE still.t SET v = 1 WHERE p IN "
                + IntStream.range(0, STOCK).mapToObj(Integer::toString).collect(joining(", ", "(", ")")));
        Stack.awaitEqual("still");
        Forgery.insert("still.t", GHOST);
        try (Run resync =
                Run.start(scratch, "snapshot", "--config", Stack.sandbox().settingsFile(), "still.t")) {
            TopicRig.SOON.until(() -> resync.outSoFar().contains("% done"));
        }
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    private static void underWrites(Executable change) throws Throwable {
        try (SteadyWriter writer = new SteadyWriter(Stack.source().session(), "live.t")) {
            writer.awaitFlow();
            change.execute();
            writer.awaitFlow();
        }
        assertThat(hasGhost()).as("the resync is still under way").isTrue();
    }

    @Test
    @Order(1)
    void aDecommissionAndABootstrap() throws Throwable {
        underWrites(THIRD::decommission);
        underWrites(() -> {
            THIRD.bootstrap();
            Stack.sandbox().restart(THIRD.agent());
        });
        Stack.awaitEqual("live");
        assertThat(Files.readString(Stack.sandbox().log("reconciler"))).doesNotContain("Asking for a resync");
    }

    @Test
    @Order(2)
    void cleanupOfTheRangesThatTheNewNodeTook() throws Throwable {
        underWrites(() -> List.of(1, 2).forEach(node -> List.of("live", "still").forEach(new Nodetool(node)::cleanup)));
        Stack.awaitEqual("live");
    }

    @Test
    @Order(3)
    void moreReplicasAndTheirRepair() throws Throwable {
        underWrites(() -> {
            for (String keyspace : List.of("live", "still")) {
                replicate(keyspace, 3);
                repair(keyspace);
            }
        });
        Stack.awaitEqual("live");
    }

    @Test
    @Order(4)
    void sstableloader() throws Throwable {
        Stack.source().changeSchema("CREATE TABLE live.staged (p int PRIMARY KEY, v int)");
        Stack.execute("UPDATE live.staged SET v = -7 WHERE p IN (-1, -2, -3, -4, -5, -6)");
        underWrites(() -> new Nodetool(2).bulkLoad(new Imports(2, "live").copyOf("staged", "t")));

        TopicRig.SOON.untilAsserted(() ->
                assertThat(Stack.query("SELECT p FROM live.t WHERE v = -7")).hasSize(6));
        Stack.awaitEqual("live");
    }

    @Test
    @Order(5)
    void aRollingRestart() throws Throwable {
        underWrites(() -> List.of(1, 2, 3).forEach(Stack::restartNode));
        Stack.awaitEqual("live");
    }

    /** The source loses the rows that had one replica, and nothing logs that. */
    @Test
    @Order(6)
    void aDeadNodeIsRemovedAndAnotherReplaced() throws Throwable {
        Stack.createKeyspace("lone", 1);
        TopicRig.create("lone.t", 60);
        TopicRig.awaitInPostgres("lone.t", 60, "first");
        String id = Stack.node(3).getHostId().toString();
        underWrites(() -> {
            new Nodetool(3).stopGossip();
            THIRD.discard();
            TopicRig.SOON.ignoreExceptions().untilAsserted(() -> new Nodetool(1).removeNode(id));
            THIRD.bootstrap();
            Stack.sandbox().restart(THIRD.agent());
        });
        TopicRig.SOON.until(() ->
                Files.readString(Stack.sandbox().log("reconciler")).contains("lone.t, as node " + id + " has left"));
        underWrites(() -> {
            new Nodetool(3).stopGossip();
            THIRD.discard();
            THIRD.replace();
            Stack.sandbox().restart(THIRD.agent());
        });
    }

    @Test
    @Order(7)
    void theResyncEndsWithEveryRowKeptAndTheWatermarkGoesOn() throws Exception {
        Stack.options().withoutSettings("agent-1");
        Stack.sandbox().restart("agent-1");

        TopicRig.tailrace(scratch, "wait", "--timeout", 120).assertStatus(0);
        assertThat(Stack.query("SELECT p FROM lone.t")).hasSizeBetween(1, 59);
        List.of("still", "lone", "live").forEach(Stack::awaitEqual);
        try (TopicReader rows = TopicReader.rows("still.t")) {
            assertThat(rows.all())
                    .filteredOn(event -> event.get("before") != null)
                    .extracting(event -> event.get("before.p"))
                    .containsExactly(GHOST);
        }
    }

    @Test
    @Order(8)
    void fewerReplicasResyncTheKeyspace() throws Exception {
        Forgery.insert("still.t", GHOST);
        replicate("still", 2);

        Stack.awaitEqual("still");
    }

    private static void replicate(String keyspace, int replicas) {
        Stack.source()
                .changeSchema("ALTER KEYSPACE " + keyspace
                        + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': " + replicas + "}");
    }

    private static void repair(String keyspace) {
        Callable<Integer> finished = () ->
                Files.readString(Stack.sandbox().log("cassandra-2")).split("Repair command #\\d+ finished", -1).length;
        int before = TopicRig.SOON.until(finished, count -> true);
        new Nodetool(2).startRepair(keyspace);
        TopicRig.SOON.until(finished, count -> count > before);
    }

    private static boolean hasGhost() throws SQLException {
        return !Stack.query("SELECT p FROM still.t WHERE p = " + GHOST).isEmpty();
    }
}
