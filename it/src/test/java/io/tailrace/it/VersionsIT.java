package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * <b>Convergent</b> on one node that goes through every release and commit log mode. It leaves each mode by a kill, with
 * writes that the agent has not read, and replays them as it starts in the next.
 */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VersionsIT {
    private static final String FILLING = "x".repeat(200_000);

    static List<NodeMode> modes() {
        return Stream.of(
                        new NodeMode("4.0", "", "periodic", "mmap"),
                        new NodeMode("4.0", "", "group", "Deflate"),
                        new NodeMode("4.1", "", "periodic", "mmap"),
                        new NodeMode("4.1", "", "batch", "LZ4"),
                        new NodeMode("5.0", "CASSANDRA_4", "group", "Snappy"),
                        new NodeMode("5.0", "UPGRADING", "batch", "mmap"),
                        new NodeMode("5.0", "NONE", "periodic", "direct"),
                        new NodeMode("5.0", "NONE", "periodic", "Zstd"))
                .filter(mode -> !mode.isOlder() || System.getProperty(NodeMode.JAVA_11) != null)
                .toList();
    }

    @BeforeAll
    static void start() {
        Stack.startLean(modes().get(0)::applyTo);
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Order(1)
    @ParameterizedTest(name = "{0}")
    @MethodSource("modes")
    void snapshotLogAndReplayEqualSelect(NodeMode mode) throws IOException {
        int logStart = log("agent-1").length();
        try {
            Stack.play(
                    mode.toString(),
                    Files.readString(Path.of("src/test/resources/versions.cql")).replace("trial", mode.keyspace()));
            Stack.sandbox().stop("agent-1");
            writeBacklog(mode.keyspace());
            assertNodeIsIn(mode);
        } finally {
            crashInto(modes().get(Math.min(modes().indexOf(mode) + 1, modes().size() - 1)));
        }

        assertThat(Stack.source().session().execute("SELECT id FROM " + mode.keyspace() + ".staging"))
                .as("the rows that the node has replayed")
                .hasSize(9);
        Stack.awaitEqual(mode.keyspace());
        assertThat(log("agent-1").substring(logStart))
                .as("the log was read, and not made up for")
                .doesNotContain("a resync begins", "Parked", "mutations since the start");
    }

    /** It fills one segment and ends in the next. */
    private static void writeBacklog(String keyspace) {
        for (int id = 10; id < 18; id++) {
            Stack.execute("INSERT INTO %s.staging (id, note) VALUES (%d, '%s')".formatted(keyspace, id, FILLING));
        }
        Stack.execute("DELETE FROM " + keyspace + ".rows WHERE p = 3");
        CommitLog.awaitSync("UPDATE " + keyspace + ".totals SET n = n + 1 WHERE id = 1");
    }

    private static void crashInto(NodeMode next) {
        Stack.sandbox().stop("agent-1");
        Stack.disconnect();
        Stack.sandbox().kill("cassandra-1");
        next.applyTo(Stack.options());
        Stack.restartNode(1);
        Stack.sandbox().restart("agent-1");
    }

    private static void assertNodeIsIn(NodeMode mode) throws IOException {
        assertThat(ask("SELECT release_version FROM system.local")).startsWith(mode.release());
        assertThat(setting("commitlog_sync")).isEqualTo(mode.sync());
        List<Path> segments = CommitLog.segmentsWithCdcData();
        Path newest = segments.get(segments.size() - 1);
        assertThat(newest.getFileName().toString()).startsWith("CommitLog-" + mode.segmentVersion());
        assertThat(CommitLog.text(newest).substring(0, 200))
                .contains(mode.isCompressed() ? mode.writing() + "Compressor" : "{}");
        if (mode.writing().equals("direct")) {
            assertThat(setting("commitlog_disk_access_mode")).isEqualTo("direct");
        }
        try (Stream<Path> files =
                Files.walk(Stack.sandbox().folder("cassandra-1").resolve("data/" + mode.keyspace()), 2)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith("-Data.db")))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith(mode.sstablePrefix()));
        }
    }

    @Test
    @Order(2)
    void anEncryptedLogIsRefusedByName(@TempDir Path scratch) throws Exception {
        Path keys = scratch.resolve("keys.jceks");
        char[] password = "test-only".toCharArray();
        KeyStore store = KeyStore.getInstance("JCEKS");
        store.load(null, password);
        store.setKeyEntry("log", new SecretKeySpec(new byte[16], "AES"), password, null);
        try (var out = Files.newOutputStream(keys)) {
            store.store(out, password);
        }
        Stack.sandbox().stop("agent-1");
        Stack.disconnect();
        Stack.options().withoutSettings(Part.CASSANDRA).setting(Part.CASSANDRA, "storage_compatibility_mode", "NONE");
        Stack.restartNodeWith(1, "transparent_data_encryption_options", """
                {enabled: true, key_alias: log, key_provider: [{class_name: org.apache.cassandra.security.JKSKeyProvider, \
                parameters: [{keystore: '%s', keystore_password: test-only, store_type: JCEKS, key_password: test-only}]}]}\
                """.formatted(keys));
        Path settings = Stack.sandbox().folder("agent-1").resolve("agent.properties");

        assertThat(Run.tailrace(scratch, "agent", "--config", settings).onlyError())
                .contains("encrypts the commit log", "transparent_data_encryption_options");

        // The segments give it away too, when the file no longer does.
        Path yaml = Stack.sandbox().folder("cassandra-1").resolve("cassandra.yaml");
        Files.writeString(yaml, Files.readString(yaml).replace("{enabled: true", "{enabled: false"));
        assertThat(Run.tailrace(scratch, "agent", "--config", settings)
                        .assertStatus(2)
                        .err())
                .containsPattern("CommitLog-8-\\d+.log is encrypted");
    }

    private static String setting(String name) {
        return ask("SELECT value FROM system_views.settings WHERE name = '" + name + "'");
    }

    private static String ask(String query) {
        return Stack.source().session().execute(query).one().getString(0);
    }

    private static String log(String process) throws IOException {
        return Files.readString(Stack.sandbox().log(process));
    }
}
