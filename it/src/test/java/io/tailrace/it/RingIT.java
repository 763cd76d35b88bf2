package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * The third node leaves, a new one joins, and that one is replaced at its address, which keeps its host id.
 * Rows have two replicas, so ranges change hands.
 */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RingIT {
    private static final int ROWS = 60;
    private static final int GHOST = -1;

    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startInstead(options -> options.nodes(3).only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES));
        Stack.createKeyspace("ring", 2);
        Stack.source().changeSchema("CREATE TABLE ring.t (p int PRIMARY KEY, v int) WITH cdc = true");
        for (int p = 0; p < ROWS; p++) {
            Stack.execute("INSERT INTO ring.t (p, v) VALUES (" + p + ", 0)");
        }
        Stack.awaitEqual("ring");
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    @Order(1)
    void aResyncWaitsVisiblyForANodeThatIsDownAndNotForOneThatIsGone() throws Exception {
        Forgery.insert("ring.t", GHOST);
        String gone = loseThirdMachine();

        try (Run resync = resyncWaitingFor(gone)) {
            new Nodetool(1).removeNode(gone);
            resync.finish().assertStatus(0);
        }
        await().atMost(Stack.TIMEOUT).until(() -> !hasGhost());
    }

    @Test
    @Order(2)
    void aNodeJoinsUnderWritesAndTakesPartInTheNextResync() throws Exception {
        String yaml = Files.readString(Stack.sandbox().folder("cassandra-1").resolve("cassandra.yaml"));
        Matcher seeds =
                Pattern.compile("seed_provider: (.*),127[.]0[.]0[.]3:\\d+(.*)").matcher(yaml);
        assertThat(seeds.find()).isTrue();
        Stack.options().setting(Part.CASSANDRA, "seed_provider", seeds.group(1) + seeds.group(2));
        Stack.options().setting(Part.CASSANDRA, "auto_bootstrap", "true");
        Stack.disconnect();

        CompletableFuture<Void> joining =
                CompletableFuture.runAsync(() -> Stack.sandbox().restart("cassandra-3"));
        int[] writes = {0};
        await().atMost(Stack.TIMEOUT.multipliedBy(2)).pollInSameThread().until(() -> {
            write(writes[0]++);
            return joining.isDone();
        });
        joining.get();
        assertThat(Files.readString(Stack.sandbox().log("cassandra-3"))).contains("Bootstrap completed");
        Stack.sandbox().restart("agent-3");
        Stack.disconnect();
        Stack.awaitEqual("ring");

        Forgery.insert("ring.t", GHOST);
        Run.Result resync =
                Run.tailrace(scratch, "snapshot", "--config", Stack.sandbox().settingsFile(), "ring.t");
        resync.assertStatus(0);
        assertThat(resync.out()).contains(Stack.node(3).getHostId() + ": done");
        Stack.awaitEqual("ring");
    }

    @Test
    @Order(3)
    void aResyncThatWaitsForADeadNodeIsFinishedByItsReplacement() throws Exception {
        Forgery.insert("ring.t", GHOST);
        String dead = loseThirdMachine();

        try (Run resync = resyncWaitingFor(dead)) {
            Stack.options().cassandraProperty("cassandra.replace_address_first_boot", "127.0.0.3");
            Stack.sandbox().restart("cassandra-3");
            Stack.sandbox().restart("agent-3");
            resync.finish().assertStatus(0);
        }
        Stack.disconnect();
        assertThat(Files.readString(Stack.sandbox().log("cassandra-3"))).contains("I am replacing");
        for (int i = 0; i < ROWS; i++) {
            write(i);
        }
        Stack.awaitEqual("ring");
    }

    private static void write(int number) {
        int p = number * 7 % ROWS;
        Stack.execute(
                number % 5 == 0
                        ? "DELETE FROM ring.t WHERE p = " + p
                        : "UPDATE ring.t SET v = " + number + " WHERE p = " + p);
    }

    /** Returns the host id that it had. */
    private static String loseThirdMachine() throws IOException {
        String id = Stack.node(3).getHostId().toString();
        for (String process : List.of("agent-3", "cassandra-3")) {
            Stack.sandbox().stop(process);
            Stack.empty(Stack.sandbox().folder(process));
        }
        return id;
    }

    private Run resyncWaitingFor(String node) throws Exception {
        Run resync = Run.start(scratch, "snapshot", "--config", Stack.sandbox().settingsFile(), "ring.t");
        await().atMost(Stack.TIMEOUT)
                .until(() -> resync.outSoFar().contains(node + ": its agent is silent")
                        && resync.outSoFar().split(": done", -1).length == 3);
        assertThat(hasGhost()).isTrue();
        return resync;
    }

    private static boolean hasGhost() throws Exception {
        return !Stack.query("SELECT p::text FROM ring.t WHERE p = " + GHOST).isEmpty();
    }
}
