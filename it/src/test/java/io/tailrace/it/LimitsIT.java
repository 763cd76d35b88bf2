package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** <b>Harmless:</b> what the packaged agent does with a commit log that is corrupt, or beyond its stated limits. */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LimitsIT {
    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startLean(options -> options.setting(Part.CASSANDRA, "commitlog_sync", "batch"));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    @Order(1)
    void corruptEntriesAreSetAsideAndReportedAndAResyncMakesUpForThem() throws Exception {
        Stack.play("corrupt", """
                CREATE KEYSPACE corrupt WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                CREATE TABLE corrupt.t (id text PRIMARY KEY, v text) WITH cdc = true;
                INSERT INTO corrupt.t (id, v) VALUES ('lost-delete', 'a');
                INSERT INTO corrupt.t (id, v) VALUES ('untouched', 'a');
                """);
        Stack.sandbox().stop("agent-1");
        Stack.execute("DELETE FROM corrupt.t WHERE id = 'lost-delete'");
        Stack.execute("INSERT INTO corrupt.t (id, v) VALUES ('lost-insert', 'b')");
        Stack.execute("INSERT INTO corrupt.t (id, v) VALUES ('sound', 'b')");
        garbleTheLast("lost-delete");
        garbleTheLast("lost-insert");

        Stack.sandbox().restart("agent-1");

        Stack.awaitEqual("corrupt");
        assertThat(Stack.query("SELECT id FROM corrupt.t"))
                .containsExactlyInAnyOrder("untouched", "lost-insert", "sound");
        assertThat(Files.readString(Stack.sandbox().log("agent-1")))
                .contains("the commit log is damaged (an entry fails its checksum)", "a resync begins")
                .doesNotContain("ost-insert");
        await().atMost(Stack.TIMEOUT)
                .pollInSameThread()
                .until(() -> parked("list").contains("Nothing is parked"));
        assertThat(Stack.sandbox().folder("agent-1").resolve("offsets/withheld"))
                .isEmptyDirectory();
    }

    private static void garbleTheLast(String text) throws IOException {
        List<Path> segments = CommitLog.segmentsWithCdcData();
        Path newest = segments.get(segments.size() - 1);
        try (RandomAccessFile file = new RandomAccessFile(newest.toFile(), "rw")) {
            file.seek(CommitLog.text(newest).lastIndexOf(text));
            file.write('?');
        }
    }

    @Test
    @Order(2)
    void typesNest32DeepAndADeeperOneIsStopped() throws Exception {
        Stack.createKeyspace("deep", 1);
        Stack.createKeyspace("deeper", 1);
        writeNested("deeper", 33);
        writeNested("deep", 32);

        Stack.awaitEqual("deep");
        assertThat(Scraped.health("agent-1")).contains("deeper.t cannot be captured", "more than 32 deep");
        Stack.source().changeSchema("DROP KEYSPACE deeper");
    }

    private static void writeNested(String keyspace, int depth) {
        String type = "frozen<list<".repeat(depth) + "int" + ">>".repeat(depth);
        Stack.source()
                .changeSchema("CREATE TABLE " + keyspace + ".t (id int PRIMARY KEY, v " + type + ") WITH cdc = true");
        Stack.execute("INSERT INTO " + keyspace + ".t JSON '{\"id\": 1, \"v\": " + "[".repeat(depth) + 7
                + "]".repeat(depth) + "}'");
    }

    @Test
    @Order(3)
    void theLargestMutationsAreParkedByAnAgentWithASmallHeap() throws Exception {
        Stack.createKeyspace("large", 1);
        Stack.source().changeSchema("CREATE TABLE large.t (id int PRIMARY KEY, b blob, s set<int>) WITH cdc = true");
        Stack.execute("INSERT INTO large.t (id) VALUES (0)");
        Stack.awaitEqual("large");
        Stack.sandbox().stop("agent-1");
        Path settings = Stack.sandbox().folder("agent-1").resolve("agent.properties");
        try (Run agent = Run.startWithHeap(scratch, "256m", "agent", "--config", settings)) {
            write("INSERT INTO large.t (id, b) VALUES (1, ?)", ByteBuffer.allocate((16 << 20) - 4096));
            for (int elements : List.of(500_000, 530_000)) {
                write(
                        "INSERT INTO large.t (id, s) VALUES (" + elements + ", ?)",
                        IntStream.range(0, elements).boxed().collect(Collectors.toSet()));
            }
            Stack.execute("INSERT INTO large.t (id) VALUES (2)");

            await().atMost(Stack.TIMEOUT)
                    .failFast(() ->
                            assertThat(agent.outSoFar() + agent.errSoFar()).doesNotContain("OutOfMemory"))
                    .until(() -> Stack.query("SELECT id FROM large.t").contains("2"));
            awaitParked("large.t", "is over max.event.bytes", "collection elements that this heap (-Xmx) allows");
        }
    }

    private static void write(String cql, Object value) {
        Stack.source().session().execute(SimpleStatement.newInstance(cql, value).setTimeout(Stack.TIMEOUT));
    }

    private void awaitParked(String table, String... reasons) {
        await().atMost(Stack.TIMEOUT.dividedBy(4))
                .pollInSameThread()
                .untilAsserted(
                        () -> assertThat(parked("list", "--table", table)).contains(reasons));
    }

    private String parked(Object... arguments) throws IOException, InterruptedException {
        Object[] command = Stream.of(
                        List.of("parked"),
                        List.of(arguments),
                        List.of("--config", Stack.sandbox().settingsFile()))
                .flatMap(List::stream)
                .toArray();
        return Run.tailrace(scratch, command).assertStatus(0).out();
    }
}
