package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.servererrors.WriteFailureException;
import io.tailrace.sandbox.layout.Part;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** More is written during an outage than {@code cdc_total_space} allows. */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FullCdcRawIT {
    private static final int MEGABYTE = 1 << 20;
    private static final int LIMIT = 16;
    private static final String FILLING = "x".repeat(MEGABYTE / 4);
    private static final String RESYNC = "a resync begins";

    private static int nextKey;
    private int logStart;

    @BeforeAll
    static void start() {
        // The filling is excluded, so that it weighs on the commit log alone.
        Stack.startLean(options -> options.setting(Part.CASSANDRA, "commitlog_segment_size", "2MiB")
                .setting(Part.CASSANDRA, "cdc_total_space", LIMIT + "MiB")
                .setting(Part.AGENT, "column.exclude.list", "flood.t.filling"));
        Stack.createKeyspace("flood", 1);
        Stack.source().changeSchema("CREATE TABLE flood.t (p int PRIMARY KEY, filling text) WITH cdc = true");
        write();
        awaitEqualKeys();
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @BeforeEach
    void skipTheLog() throws IOException {
        logStart += log().length();
    }

    @Test
    @Order(0)
    void writesToOtherTablesDoNotFillIt() throws Exception {
        Stack.source().changeSchema("CREATE TABLE flood.uncaptured (p int PRIMARY KEY, filling text)");
        writeAsTheAgentMakesRoom(
                3 * LIMIT,
                () -> Stack.execute("INSERT INTO flood.uncaptured (p, filling) VALUES (0, '" + FILLING + "')"));
        write();

        awaitEqualKeys();
        assertThat(log()).doesNotContain(RESYNC);
    }

    @Test
    @Order(1)
    void withoutKafkaTheSpoolTakesThreeTimesTheLimitAndNothingIsRefusedOrLost() throws Exception {
        // A running agent may have said in the last 30 s that segments move, and would not say so again.
        Stack.sandbox().restart("agent-1");
        Stack.sandbox().kill("kafka");
        writeAsTheAgentMakesRoom(3 * LIMIT);
        assertThat(megabytesIn(spool())).isGreaterThan(2 * LIMIT);

        Stack.sandbox().restart("kafka");
        awaitEqualKeys();
        await().atMost(Stack.TIMEOUT).until(() -> megabytesIn(spool()) == 0);
        assertThat(log()).contains("finished segments move to").doesNotContain(RESYNC);
    }

    @Test
    @Order(3)
    void aFullSpoolThatIsToldToHoldDoesSoLoudlyAndLosesNothing() throws Exception {
        restartAgentWith("commit.log.relocation.full.policy", "hold");
        Stack.sandbox().kill("kafka");
        assertThatThrownBy(() -> writeAtOnce(3 * LIMIT)).isInstanceOf(WriteFailureException.class);
        await().atMost(Stack.TIMEOUT).until(() -> log().contains("Cassandra will then refuse writes"));
        assertThat(megabytesIn(spool())).isEqualTo(4);

        Stack.sandbox().restart("kafka");
        await().atMost(Stack.TIMEOUT).ignoreExceptions().untilAsserted(FullCdcRawIT::write);
        awaitEqualKeys();
        assertThat(log()).doesNotContain(RESYNC);
    }

    @Test
    @Order(2)
    void byDefaultAFullSpoolRefusesNothingAndIsHealed() throws Exception {
        restartAgentWith("commit.log.relocation.max.bytes", Integer.toString(5 * MEGABYTE));
        Stack.sandbox().kill("kafka");
        // The agent reads on until its next step waits for Kafka, which a new table's topic does.
        Stack.source().changeSchema("CREATE TABLE flood.other (p int PRIMARY KEY) WITH cdc = true");
        writeAsTheAgentMakesRoom(LIMIT);
        Stack.execute("DELETE FROM flood.t WHERE p = 0");
        writeAsTheAgentMakesRoom(2 * LIMIT);

        Stack.sandbox().restart("kafka");
        awaitEqualKeys();
        assertThat(log()).contains("deleted unread", RESYNC);
    }

    @Test
    @Order(4)
    void whatCassandraItselfDropsIsHealed() throws Exception {
        Stack.restartNodeWith(1, "cdc_block_writes", "false");
        restartAgentWith("commit.log.relocation.full.policy", "hold");
        write();
        awaitEqualKeys();
        Stack.sandbox().stop("agent-1");
        skipTheLog();
        Stack.execute("DELETE FROM flood.t WHERE p = 1");
        writeAtOnce(3 * LIMIT);

        Stack.sandbox().restart("agent-1");
        awaitEqualKeys();
        assertThat(log()).contains("Segments have left cdc_raw unread", RESYNC);
    }

    private static void write() {
        Stack.execute("INSERT INTO flood.t (p, filling) VALUES (" + nextKey++ + ", '" + FILLING + "')");
    }

    private static void writeAtOnce(int megabytes) {
        for (int i = 0; i < 4 * megabytes; i++) {
            write();
        }
    }

    private static void writeAsTheAgentMakesRoom(int megabytes) {
        writeAsTheAgentMakesRoom(megabytes, FullCdcRawIT::write);
    }

    private static void writeAsTheAgentMakesRoom(int megabytes, Runnable quarter) {
        Path cdcRaw = Stack.sandbox().folder("cassandra-1").resolve("cdc_raw");
        for (int i = 0; i < 4 * megabytes; i++) {
            await().atMost(Stack.TIMEOUT).pollDelay(Duration.ZERO).until(() -> megabytesIn(cdcRaw) <= LIMIT / 2 + 2);
            quarter.run();
        }
    }

    private static void awaitEqualKeys() {
        await().atMost(Stack.TIMEOUT.multipliedBy(2))
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Stack.query("SELECT p::text FROM flood.t"))
                        .containsExactlyInAnyOrderElementsOf(Stack.source()
                                .session()
                                .execute("SELECT p FROM flood.t")
                                .map(row -> Integer.toString(row.getInt(0)))
                                .all()));
    }

    private static void restartAgentWith(String setting, String value) {
        Stack.options().setting(Part.AGENT, setting, value);
        Stack.sandbox().restart("agent-1");
    }

    private static Path spool() {
        return Stack.sandbox().folder("agent-1").resolve("offsets/spool");
    }

    private static long megabytesIn(Path folder) {
        return Stream.of(folder.toFile().listFiles()).mapToLong(File::length).sum() / MEGABYTE;
    }

    /** What the agent has logged during this test. */
    private String log() throws IOException {
        return Files.readString(Stack.sandbox().log("agent-1")).substring(logStart);
    }
}
