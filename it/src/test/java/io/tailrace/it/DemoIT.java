package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(1)
class DemoIT {
    private static final String TABLE = """
            CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
            CREATE TABLE k.t (id int PRIMARY KEY, note text) WITH cdc = true;
            """;

    @TempDir
    Path scratch;

    @BeforeAll
    static void makeRoom() {
        Stack.stop();
    }

    @AfterEach
    void leavesNothingBehind() {
        assertThat(Run.processesIn(scratch)).isEmpty();
        assertThat(scratch).isDirectoryNotContaining("glob:**/tailrace-*");
    }

    @Test
    @Tag("long")
    void fromTheUnpackedArchiveTheTourShowsEachStatementItsEventAndItsRow() throws Exception {
        Path home = Archives.unpack(scratch, Files.createDirectory(scratch.resolve("some where")));
        Run.Result demo;
        try (Run run = new Run(scratch, List.of(home + "/bin/tailrace", "demo"))) {
            demo = run.finish().assertStatus(0);
        }

        assertThat(demo.err()).isEmpty();
        assertThat(demo.out().replaceAll(" +", " "))
                .containsSubsequence(
                        "cql> UPDATE web.analytics SET visits = 121",
                        "op=u cause=write",
                        "\"conversions\": 9",
                        "Postgres \"web\".\"analytics\"",
                        "Elasticsearch /web.analytics",
                        "Redis web:analytics:*",
                        "Iceberg web/analytics",
                        "'/pricing' 9 {'new'} 121",
                        "cql> UPDATE web.analytics USING TIMESTAMP 1000",
                        "no row event",
                        "'/pricing' 9 {'new'} 121",
                        "op=d cause=ttl",
                        "Postgres equals Cassandra: 3 rows in 2 tables.",
                        "Elasticsearch equals Cassandra: 3 rows in 2 tables.",
                        "Redis equals Cassandra: 3 rows in 2 tables.",
                        "Iceberg equals Cassandra: 3 rows in 2 tables.");
    }

    @Test
    @Tag("long")
    void aRowThatPostgresCannotHoldIsADifference() throws Exception {
        Path file = script(TABLE + "INSERT INTO k.t (id, note) VALUES (1, blobAsText(0x6100));");

        Run.Result demo =
                Run.tailrace(scratch, "demo", "--cql", file, "--timeout", 15).assertStatus(1);

        assertThat(demo.out())
                .contains(
                        "after line 3",
                        "k.t: DIFFERENT",
                        "k.t in Postgres lacks id=1",
                        "Elasticsearch equals Cassandra",
                        "Redis equals Cassandra",
                        "Iceberg equals Cassandra");
    }

    @Test
    @Tag("long")
    void anErrorNamesItsLineInTheFile() throws Exception {
        Path file = script(TABLE + "\n/* a batch */ BEGIN BATCH\n  INSERT INTO k.t (id)\n  VALUS (1);\nAPPLY BATCH");

        assertThat(Run.tailrace(scratch, "demo", "--cql", file).onlyError()).contains(file + ", line 6: ", "VALUS");
    }

    @Test
    void aFileThatCapturesNothingIsRefusedBeforeAnyServerStarts() throws Exception {
        Run.Result demo = Run.tailrace(scratch, "demo", "--cql", script(TABLE.replace(" WITH cdc = true", "")));

        assertThat(demo.onlyError()).contains("WITH cdc = true");
        assertThat(demo.out()).isEmpty();
    }

    @Test
    void anInterruptWhileServersStartEndsThemAll() throws Exception {
        try (Run demo = Run.start(scratch, "demo")) {
            await().atMost(Duration.ofMinutes(3)).until(() -> demo.outSoFar().contains("ready in"));
            assertThat(Run.processesIn(scratch)).hasSizeGreaterThan(3);

            demo.interrupt();

            assertThat(demo.finish().assertStatus(143).err()).isEmpty();
        }
    }

    private Path script(String cql) throws IOException {
        return Files.writeString(scratch.resolve("mine.cql"), cql);
    }
}
