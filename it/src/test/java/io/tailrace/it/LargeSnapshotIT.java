package io.tailrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Two agents with no limit of their own snapshot a table into one reconciler. Its state is then large enough to be worth a standby. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LargeSnapshotIT {
    private static final int PARTITIONS = 300;
    private static final int ROWS = 1000 * PARTITIONS;

    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startInstead(options -> options.nodes(2)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES)
                .setting(Part.AGENT, "snapshot.max.events.per.second", "100000000")
                // Longer than any test waits.
                .setting(Part.RECONCILER, "kafka.producer.transaction.timeout.ms", "900000"));
        Stack.createKeyspace("large", 1);
        Stack.createKeyspace("live", 1);
        Stack.source().changeSchema("CREATE TABLE live.t (p int PRIMARY KEY, v int) WITH cdc = true");
        Stack.source().changeSchema("CREATE TABLE large.t (p int, c int, v int, PRIMARY KEY (p, c))");
        String rows = IntStream.range(0, ROWS / PARTITIONS)
                .mapToObj(Integer::toString)
                .collect(joining(", ", "(", ")"));
        PreparedStatement write =
                Stack.source().session().prepare("UPDATE large.t SET v = 1 WHERE p = ? AND c IN " + rows);
        IntStream.range(0, PARTITIONS).forEach(p -> Stack.source().session().execute(write.bind(p)));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    @Order(1)
    void itStaysCloseToTheReconcilerAndCanBePausedAcrossARestart() throws Exception {
        try (SteadyWriter writer = new SteadyWriter(Stack.source().session(), "live.t");
                Admin admin = Stack.admin()) {
            writer.awaitFlow();
            Stack.source().changeSchema("ALTER TABLE large.t WITH cdc = true");
            long mostUnmerged = mostUnmergedUntil(admin, ROWS / 20);

            TopicRig.tailrace(scratch, "snapshot", "--pause").assertStatus(0);
            TopicRig.SOON.until(() -> TopicRig.tailrace(scratch, "snapshot", "--status", "large.t")
                            .out()
                            .split("waiting for tailrace snapshot --resume", -1)
                            .length
                    == 3);
            assertThat(TopicRig.tailrace(scratch, "doctor").out()).contains("The snapshots of large.t are paused");
            long published = published(admin);
            Stack.sandbox().restart("agent-1");
            TopicRig.tailrace(scratch, "wait", "live.t").assertStatus(0);
            assertThat(published(admin)).isEqualTo(published).isLessThan(ROWS);

            TopicRig.tailrace(scratch, "snapshot", "--resume").assertStatus(0);
            mostUnmerged = Math.max(mostUnmerged, mostUnmergedUntil(admin, ROWS));
            assertThat(mostUnmerged)
                    .as("the most events that waited for the reconciler")
                    .isLessThan(ROWS / 10);
            TopicRig.tailrace(scratch, "wait").assertStatus(0);
            assertThat(published(admin)).as("it went on where it was").isEqualTo(ROWS);
        }
        assertThat(Stack.query("SELECT count(*) FROM large.t")).containsExactly(Integer.toString(ROWS));
        Stack.awaitEqual("live");
    }

    @Test
    @Order(2)
    void aStandbyTakesOverFromAKilledReconcilerWithTheStateThatItHas() throws Exception {
        String standby = Stack.sandbox().addSecond(Part.RECONCILER);
        Path log = Stack.sandbox().log(standby);
        try (SteadyWriter writer = new SteadyWriter(Stack.source().session(), "live.t")) {
            Stack.sandbox().restart(standby);
            TopicRig.SOON.until(
                    () -> logged(log, "Partition (\\d) has a standby here").size() == Stack.PARTITIONS);
            writer.awaitFlow();

            freezeInATransaction();
            Stack.sandbox().kill("reconciler");
            writer.awaitFlow();
            Stack.execute("DELETE FROM large.t WHERE p = 0 AND c >= 10");
            TopicRig.tailrace(scratch, "wait").assertStatus(0);
            assertThat(logged(log, "starts here, after reading (\\d+) records"))
                    .hasSizeGreaterThanOrEqualTo(Stack.PARTITIONS)
                    .allMatch(records -> records < ROWS / 100);
            assertThat(Stack.query("SELECT c FROM large.t WHERE p = 0")).hasSize(10);

            Stack.sandbox().restart("reconciler");
            Stack.sandbox().remove(standby);
            writer.awaitFlow();
        }
        Stack.awaitEqual("live");
        try (RowHistory history = new RowHistory("cdc-rows.live.t")) {
            assertThat(history.rows()).hasSameSizeAs(Stack.query("SELECT p FROM live.t"));
        }
        assertThat(Files.readString(log)).doesNotContain("resync", "unsound");
    }

    private static void freezeInATransaction() {
        var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        try (Admin admin = Stack.admin()) {
            TopicRig.SOON.until(() -> {
                Stack.sandbox().pause("reconciler");
                boolean isOpen = !admin.listTransactions(ongoing).all().get().isEmpty();
                if (!isOpen) {
                    Stack.sandbox().resume("reconciler");
                }
                return isOpen;
            });
        }
    }

    private static List<Integer> logged(Path log, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(log))
                .results()
                .map(found -> Integer.valueOf(found.group(1)))
                .toList();
    }

    private static long mostUnmergedUntil(Admin admin, long events) {
        LongAccumulator most = new LongAccumulator(Math::max, 0);
        await().atMost(Duration.ofMinutes(5))
                .pollInSameThread()
                .ignoreExceptions()
                .until(() -> {
                    long published = published(admin);
                    long merged = admin
                            .listConsumerGroupOffsets("cdc-reconciler")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .entrySet()
                            .stream()
                            .filter(offset -> offset.getKey().topic().equals("cdc.large.t"))
                            .mapToLong(offset -> offset.getValue().offset())
                            .sum();
                    most.accumulate(published - merged);
                    return published >= events;
                });
        return most.get();
    }

    private static long published(Admin admin) throws InterruptedException, ExecutionException {
        return Stack.endOffsets(admin, "cdc.large.t").values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
