package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.EmulatedScylla;
import io.tailrace.it.scylla.LogModel;
import io.tailrace.it.scylla.RandomStatements;
import io.tailrace.pipeline.connect.ScyllaSource;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.servers.Server;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline file with the ScyllaDB source under {@code tailrace server}, and the commands with the file that the server writes. */
@Tag("long")
class ScyllaServerIT {
    private static final TableName FIRST = new TableName(Database.VNODES, "first");
    private static final TableName SECOND = new TableName(Database.TABLETS, "second");

    private final List<Integer> ports = Ports.choose(4);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void theServerCapturesAndTheCommandsKnowTheSource() throws Exception {
        Stack.startInstead(options -> options.nodes(1)
                .only(Part.CASSANDRA, Part.POSTGRES)
                .cassandraProperty("cassandra.superuser_setup_delay_ms", "0"));
        try (Database database =
                new EmulatedScylla(Stack.source(), Stack.endpoints().cassandra())) {
            LogModel first = fill(database, FIRST);
            LogModel second = fill(database, SECOND);
            database.setCdc(first.table(), Map.of());

            try (Run server = startServer(file(database, FIRST))) {
                await().atMost(Duration.ofMinutes(3))
                        .failFast(() -> assertThat(server.errSoFar()).doesNotContain("tailrace: "))
                        .untilAsserted(() -> assertThat(server.errSoFar()).contains("Server is running"));
                assertThat(connect("GET", "/config")).contains("\"scylla.password\":\"${directory:");

                Path both = file(database, FIRST, SECOND);
                assertThat(tailrace("apply", both).onlyError()).contains("line 3", "has no CDC");
                database.setCdc(second.table(), Map.of());
                assertThat(tailrace("apply", both).assertStatus(0).out())
                        .contains("change  cdc-scylla", "keep    replica");

                awaitRows(database, FIRST);
                awaitRows(database, SECOND);
                tailrace("wait").assertStatus(0);
                assertThat(tailrace("status").assertStatus(0).out())
                        .containsPattern("SOURCE TASK.*\\n(.* running .*\\n){2}")
                        .containsPattern(SECOND + " +done");
                tailrace("doctor").assertStatus(0);
                verifyFindsAndRepairs();
                doctorNamesTheSourcesFaults(database, second);
                verifyLogsInAsTheSource(database);
            }
        }
    }

    private static LogModel fill(Database database, TableName table) {
        LogModel model = database.create(RandomStatements.table(table));
        RandomStatements statements = new RandomStatements(new Random(1), model);
        IntStream.range(0, 60).forEach(i -> database.run(model, statements.next(false, true)));
        return model;
    }

    /** A pattern beside rules is refused for a table that nothing is known to capture. */
    private Path file(Database database, TableName... tables) throws IOException {
        return Files.writeString(scratch.resolve("pipeline.yaml"), """
                scylla:
                  nodes: %s
                  tables: %s
                  user: cassandra
                  password: cassandra
                  settings:
                    scylla.metadata.keyspace: %s
                    scylla.rescan.window.size: 3000
                sinks:
                  replica:
                    type: postgres
                    url: %s
                    tables: ['*', {name: %s, exclude: t}]
                """.formatted(
                        database.settings().get(ScyllaSource.NODES),
                        List.of(tables),
                        database.settings().get("scylla.metadata.keyspace"),
                        Stack.endpoints().postgres(),
                        FIRST));
    }

    private Run startServer(Path file) throws IOException {
        return Run.start(
                scratch,
                "server",
                "--dir",
                scratch.resolve("server"),
                file,
                "--config",
                Files.writeString(scratch.resolve("more.properties"), "metrics.port=0"),
                "--kafka-port",
                ports.get(0),
                "--registry-port",
                ports.get(1),
                "--connect-port",
                ports.get(2),
                "--console-port",
                ports.get(3));
    }

    private static void awaitRows(Database database, TableName table) {
        List<String> values = database.session()
                .execute("SELECT pk, v FROM " + table)
                .map(row -> row.getInt(0) + " " + (row.isNull(1) ? "" : row.getInt(1)))
                .all();
        SOON.ignoreExceptions()
                .untilAsserted(() -> assertThat(Stack.query("SELECT concat(pk, ' ', v) FROM " + table))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(values));
    }

    private void verifyFindsAndRepairs() throws Exception {
        SandboxSinks.sql("UPDATE " + SECOND + " SET v = -1 WHERE pk = (SELECT min(pk) FROM " + SECOND + ")");
        assertThat(tailrace("verify").assertStatus(1).out())
                .containsPattern(FIRST + ".*equal")
                .contains("different");
        tailrace("verify", "--repair", SECOND).assertStatus(0);
        assertThat(Stack.query("SELECT pk FROM " + SECOND + " WHERE v = -1")).isEmpty();
    }

    private void doctorNamesTheSourcesFaults(Database database, LogModel second) throws Exception {
        connect("PUT", "/stop");
        database.setCdc(second.table(), null);
        SOON.untilAsserted(() -> assertThat(tailrace("doctor").out())
                .contains("cdc-scylla is paused or stopped", "has no CDC")
                .containsPattern("The source task .* has sent no heartbeat")
                .doesNotContain("Start its agent"));
        tailrace("status").assertStatus(1);
    }

    /** The test's own session has no login, so this comes last. */
    private void verifyLogsInAsTheSource(Database database) throws Exception {
        Stack.options().setting(Part.CASSANDRA, "authenticator", "PasswordAuthenticator");
        Stack.sandbox().restart("cassandra-1");
        assertThat(tailrace("verify", FIRST).assertStatus(0).out()).contains("equal");

        Files.writeString(
                settings(),
                "\ncassandra.nodes=" + database.settings().get(ScyllaSource.NODES),
                StandardOpenOption.APPEND);
        assertThat(tailrace("verify", FIRST).err()).containsPattern("login|password");
    }

    private String connect(String method, String resource) throws IOException {
        String url = "http://" + Ports.HOST + ":" + ports.get(2) + "/connectors/cdc-scylla" + resource;
        HttpCaller.Answer answer = method.equals("GET") ? Server.get(url) : Server.send(method, url, Map.of());
        assertThat(answer.isOk()).isTrue();
        return answer.json().toString();
    }

    private Path settings() {
        return scratch.resolve("server/tailrace.properties");
    }

    private Run.Result tailrace(Object... arguments) throws IOException, InterruptedException {
        return Run.tailrace(
                scratch,
                Stream.concat(Stream.of(arguments), Stream.of("--config", settings()))
                        .toArray());
    }
}
