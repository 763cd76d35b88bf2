package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots, and each gap that one heals. Several of those touch every table, so these tests have a sandbox of their own. */
@Order(10)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SnapshotIT {
    private static final int RATE = 200;

    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startLean(
                options -> options.setting(Part.AGENT, "snapshot.max.events.per.second", Integer.toString(RATE)));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    /** Makes the table {@code t} with rows 1 to the count, in a keyspace of its own. */
    private static void fill(String keyspace, boolean captured, int rows) {
        Stack.createKeyspace(keyspace, 1);
        Stack.source()
                .changeSchema("CREATE TABLE " + keyspace + ".t (p int PRIMARY KEY, v text, l list<int>) WITH cdc = "
                        + captured);
        IntStream.rangeClosed(1, rows)
                .forEach(p -> Stack.execute("INSERT INTO " + keyspace + ".t (p, v, l) VALUES (" + p + ", 'old', [1])"));
    }

    private Run.Result snapshot(String... arguments) throws IOException, InterruptedException {
        return Run.tailrace(
                scratch,
                Stream.concat(Stream.of("snapshot", "--config", Stack.sandbox().settingsFile()), Stream.of(arguments))
                        .toArray());
    }

    private static List<Path> files(String keyspace, String ending) throws IOException {
        try (Stream<Path> all =
                Files.walk(Stack.sandbox().folder("cassandra-1").resolve("data").resolve(keyspace))) {
            return all.filter(path -> path.toString().matches(ending)).toList();
        }
    }

    private static void awaitNoHardLinks(String keyspace) {
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .until(() -> files(keyspace, ".*/snapshots/tailrace.*").isEmpty());
    }

    private static List<String> eventsOf(String keyspace) {
        try (TopicReader rows = TopicReader.rows(keyspace + ".t")) {
            return rows.all().stream()
                    .map(event -> event.brief("source.cause", "before.p", "after.p", "after.v"))
                    .toList();
        }
    }

    @Test
    @Order(1)
    void aFirstSnapshotShowsNoDeletedRowAndResumesAfterAKill() throws Exception {
        int rows = 8 * RATE;
        fill("first", false, rows);
        new Nodetool(1).flush("first");
        Stack.execute("DELETE FROM first.t WHERE p = 1");
        Stack.sandbox().stop("agent-1");
        Stack.source().changeSchema("ALTER TABLE first.t WITH cdc = true");
        Stack.execute("INSERT INTO first.t (p, v) VALUES (0, 'in the backlog')");
        Stack.execute("DELETE FROM first.t WHERE p = 0");
        Stack.sandbox().restart("agent-1");

        try (TopicReader changes = TopicReader.changes("first.t");
                TopicReader events = TopicReader.rows("first.t")) {
            changes.awaitCount(rows / 2);
            Stack.sandbox().kill("agent-1");
            assertThat(files("first", ".*/snapshots/tailrace.*Data.db")).isNotEmpty();
            assertThat(snapshot("--status", "first.t").assertStatus(1).out())
                    .containsPattern("\\d+% done, about \\d+ s left|is silent");
            Stack.sandbox().restart("agent-1");
            Stack.awaitEqual("first");
            assertThat(events.all())
                    .extracting(event -> event.brief("source.cause"))
                    .hasSize(rows - 1)
                    .containsOnly("r snapshot");
            assertThat(changes.all())
                    .extracting(event -> event.text("source.snapshot"))
                    .containsOnly("true")
                    .hasSizeLessThan(rows + rows / 2);
        }
        assertThat(Files.readString(Stack.sandbox().log("agent-1"))).contains("Resuming the snapshot of first.t");
        awaitNoHardLinks("first");

        Stack.source().changeSchema("DROP KEYSPACE first");
        await().atMost(Stack.TIMEOUT)
                .until(() -> Stack.query("SELECT p::text FROM first.t").isEmpty());
    }

    @Test
    @Order(2)
    void aResyncOnRequestChangesOnlyWhatIsWrong() throws Exception {
        fill("asked", true, 2);
        Stack.awaitEqual("asked");
        Forgery.insert("asked.t", 9);

        assertThat(snapshot("asked.tt").onlyError()).contains("Did you mean asked.t?");
        assertThat(snapshot("asked.t").assertStatus(0).out()).contains(": done", "Every node has finished");
        Stack.awaitEqual("asked");
        assertThat(eventsOf("asked"))
                .containsExactlyInAnyOrder(
                        "c write null 1 old", "c write null 2 old", "c write null 9 null", "d snapshot 9 null null");
        awaitNoHardLinks("asked");
    }

    @Test
    @Order(3)
    void aColumnThatIsTooLargeKeepsItsRowAwayAndCostsNoOtherColumn() throws Exception {
        fill("bulky", true, 1);
        Stack.source().session().execute("UPDATE bulky.t SET v = ? WHERE p = 1", "x".repeat(9 << 20));
        Stack.execute("INSERT INTO bulky.t (p) VALUES (2)");
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .until(() -> Stack.query("SELECT p::text FROM bulky.t").equals(List.of("2")));
        snapshot("bulky.t").assertStatus(0);
        await().atMost(Stack.TIMEOUT)
                .until(() -> Files.readString(Stack.sandbox().log("reconciler"))
                                .lines()
                                .filter(line -> line.contains("snapshot of bulky.t has arrived"))
                                .count()
                        == Stack.PARTITIONS);
        assertThat(Stack.query("SELECT p::text FROM bulky.t")).containsExactly("2");
        Stack.execute("UPDATE bulky.t SET v = 'small' WHERE p = 1");
        Stack.awaitEqual("bulky");
        Stack.source().changeSchema("DROP KEYSPACE bulky");
    }

    @Test
    @Order(3)
    void aCorruptFileStopsTheSnapshotAndNotTheStream() throws Exception {
        fill("corrupt", true, 2);
        new Nodetool(1).flush("corrupt");
        Path data = files("corrupt", ".*Data.db").get(0);
        byte[] sound = Files.readAllBytes(data);
        byte[] damaged = sound.clone();
        damaged[10] ^= 1;
        Files.write(data, damaged, StandardOpenOption.WRITE);
        try {
            assertThat(snapshot("corrupt.t").assertStatus(1).out())
                    .contains("stopped", data.getFileName().toString());
            Stack.execute("INSERT INTO corrupt.t (p, v) VALUES (3, 'flows')");
            await().atMost(Stack.TIMEOUT)
                    .until(() -> Stack.query("SELECT p::text FROM corrupt.t").size() == 3);
            snapshot("--status", "corrupt.t").assertStatus(1);
        } finally {
            Files.write(data, sound, StandardOpenOption.WRITE);
        }
        await().atMost(Stack.TIMEOUT)
                .until(() -> snapshot("--status", "corrupt.t").status() == 0);
        Stack.awaitEqual("corrupt");
        assertThat(eventsOf("corrupt")).hasSize(3);
    }

    @Test
    @Order(5)
    void changesThatExpiredUnreadAreHealed() throws Exception {
        fill("expired", true, 2);
        Stack.awaitEqual("expired");
        Stack.sandbox().stop("reconciler");
        Stack.execute("DELETE FROM expired.t WHERE p = 1");
        Stack.execute("UPDATE expired.t SET l = l + [2] WHERE p = 2");
        try (TopicReader changes = TopicReader.changes("expired.t");
                Admin admin = Stack.admin()) {
            changes.awaitCount(4);
            admin.deleteRecords(IntStream.range(0, Stack.PARTITIONS)
                            .boxed()
                            .collect(Collectors.toMap(
                                    i -> new TopicPartition("cdc.expired.t", i),
                                    i -> RecordsToDelete.beforeOffset(-1))))
                    .all()
                    .get();
        }
        Stack.sandbox().restart("reconciler");
        Stack.awaitEqual("expired");
        assertThat(Files.readString(Stack.sandbox().log("reconciler")))
                .contains("Kafka deleted changes in cdc.expired.t");
    }

    @Test
    @Order(6)
    void segmentsThatWereDeletedUnreadAreHealed() throws Exception {
        fill("lost", true, 2);
        Stack.awaitEqual("lost");
        Path cdcRaw = Stack.sandbox().folder("cassandra-1").resolve("cdc_raw");
        await().atMost(Stack.TIMEOUT)
                .until(() -> Files.readString(Stack.sandbox().folder("agent-1").resolve("offsets/segments.json"))
                        .matches(".*\"indexed\":\\[\\d.*"));
        Stack.sandbox().stop("agent-1");
        Stack.execute("DELETE FROM lost.t WHERE p = 1");
        Stack.sandbox().stop("cassandra-1");
        Stack.empty(cdcRaw);
        Stack.restartNode(1);
        Stack.sandbox().restart("agent-1");
        Stack.awaitEqual("lost");
        assertThat(eventsOf("lost")).contains("d snapshot 1 null null").hasSize(3);
    }

    @Test
    @Order(7)
    void aNodeThatRanWithoutCdcIsResynced() throws Exception {
        fill("paused", true, 2);
        Stack.awaitEqual("paused");
        Stack.restartNodeWith(1, "cdc_enabled", "false");
        await().atMost(Stack.TIMEOUT)
                .until(() -> Files.readString(Stack.sandbox().log("agent-1")).contains("cdc_enabled: false"));
        Stack.execute("DELETE FROM paused.t WHERE p = 1");
        Stack.restartNodeWith(1, "cdc_enabled", "true");
        Stack.awaitEqual("paused");
    }

    @Test
    @Order(7)
    void lostStateIsRebuiltAndItsGhostsGo() throws Exception {
        fill("amnesia", true, 3);
        Stack.awaitEqual("amnesia");
        Forgery.insert("amnesia.t", 9);
        Stack.sandbox().stop("reconciler");
        Stack.empty(Stack.sandbox().folder("reconciler").resolve("state"));
        deleteTopics("cdc-reconciler-.*");
        Stack.execute("UPDATE amnesia.t SET l = l + [2] WHERE p = 1");
        Stack.sandbox().restart("reconciler");

        Stack.awaitEqual("amnesia");
        assertThat(eventsOf("amnesia"))
                .filteredOn(event -> !event.startsWith("c "))
                .containsExactlyInAnyOrder("u snapshot 1 1 old", "d snapshot 9 null null");
        assertOneChain("amnesia");
    }

    @Test
    @Order(8)
    void thePartitionCountCanChange() throws Exception {
        fill("grown", true, 20);
        fill("rebuilt", true, 3);
        Stack.awaitEqual("rebuilt");
        Stack.awaitEqual("grown");
        Forgery.insert("grown.t", 99);
        Stream.of("agent-1", "reconciler").forEach(Stack.sandbox()::stop);
        Stack.empty(Stack.sandbox().folder("reconciler").resolve("state"));
        deleteTopics("cdc[.].*|cdc-rows.rebuilt.t|cdc-(control|parked|reconciler-.*)");
        try (Admin admin = Stack.admin()) {
            // As the first process with another topic.partitions would.
            admin.createTopics(List.of(
                            new NewTopic("cdc-control", 3, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                    .all()
                    .get();
        }
        Stack.execute("DELETE FROM grown.t WHERE p = 1");
        Stream.of("agent-1", "reconciler").forEach(Stack.sandbox()::restart);
        Stack.awaitEqual("grown");
        Stack.execute("UPDATE grown.t SET v = 'new' WHERE p IN (2, 3, 4, 5)");
        Stack.awaitEqual("grown");
        assertThat(eventsOf("grown")).hasSize(21 + 2 + 4);
        assertOneChain("grown");
        await().atMost(Stack.TIMEOUT).until(() -> eventsOf("rebuilt").size() == 3);
    }

    /** The last test, since no sink can read what it puts into a row topic. */
    @Test
    @Order(99)
    void recoveryStepsOverForeignRecordsAndDeletesTheRowsOfAnEarlierTable() throws Exception {
        fill("littered", true, 3);
        Stack.awaitEqual("littered");
        Stack.sandbox().stop("reconciler");
        Stack.empty(Stack.sandbox().folder("reconciler").resolve("state"));
        deleteTopics("cdc-reconciler-.*");
        ForeignRecords.sendTo("littered.t");
        Stack.source().changeSchema("DROP TABLE littered.t");
        Stack.source().changeSchema("CREATE TABLE littered.t (p text PRIMARY KEY) WITH cdc = true");
        Stack.execute("INSERT INTO littered.t (p) VALUES ('new')");
        Stack.sandbox().restart("reconciler");

        await().atMost(Stack.TIMEOUT)
                .pollInSameThread()
                .failFast(() -> Stack.sandbox().requireRunning())
                .untilAsserted(() -> assertThat(ForeignRecords.keysBesideThem("littered.t"))
                        .containsExactly(Stack.source()
                                .session()
                                .execute("SELECT p FROM littered.t")
                                .one()
                                .getString(0)));
        assertThat(Files.readString(Stack.sandbox().log("reconciler")))
                .contains("Skipping a record of cdc-rows.littered.t")
                .doesNotContain("private");
    }

    private static void assertOneChain(String keyspace) throws SQLException {
        try (RowHistory history = new RowHistory("cdc-rows." + keyspace + ".t")) {
            assertThat(history.rows()).hasSameSizeAs(Stack.query("SELECT p::text FROM " + keyspace + ".t"));
        }
    }

    private static void deleteTopics(String pattern) throws InterruptedException, ExecutionException {
        try (Admin admin = Stack.admin()) {
            admin.deleteTopics(admin.listTopics().names().get().stream()
                            .filter(name -> name.matches(pattern))
                            .toList())
                    .all()
                    .get();
            await().until(() -> admin.listTopics().names().get().stream().noneMatch(name -> name.matches(pattern)));
        }
    }
}
