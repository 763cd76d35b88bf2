package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.CqlSource;
import io.tailrace.oracle.TablePair;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(1)
class SandboxCommandIT {
    @TempDir
    Path scratch;

    private Path dir;

    @BeforeEach
    void makeRoom() {
        Stack.stop();
        dir = scratch.resolve("my sandbox");
    }

    @AfterEach
    void stopIt() {
        Sandbox.down(dir);
    }

    @Test
    @Tag("long")
    void upRestartsWhatHasDiedAndResumesAfterDown() throws Exception {
        sandbox("up").assertStatus(0);
        JsonNode first = endpointsFile();
        assertThat(first.fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(
                        "cassandra",
                        "kafka",
                        "registry",
                        "connect",
                        "console",
                        "postgres",
                        "elasticsearch",
                        "redis",
                        "metrics",
                        "pids");
        Endpoints endpoints = Sandbox.endpointsOf(dir);
        try (CqlSource source = new CqlSource(endpoints)) {
            source.changeSchema(
                    "CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            source.changeSchema("CREATE TABLE k.t (id int PRIMARY KEY, a int, b int) WITH cdc = true");
            source.session().execute("INSERT INTO k.t (id, a, b) VALUES (1, 1, 1)");
            assertRows(source, endpoints, List.of("1", "1", "1"));

            for (String name : List.of("agent-1", "reconciler", "connect", "elasticsearch", "redis")) {
                ProcessHandle process =
                        ProcessHandle.of(first.at("/pids/" + name).asLong()).orElseThrow();
                process.destroyForcibly();
                process.onExit().get(1, TimeUnit.MINUTES);
            }
            source.session().execute("UPDATE k.t SET a = 2 WHERE id = 1");
            assertThat(sandbox("up").assertStatus(0).out())
                    .containsPattern("kafka +already running")
                    .containsPattern("agent-1 +ready in");
            assertRows(source, endpoints, List.of("1", "2", "1"));
        }

        sandbox("down").assertStatus(0);
        assertThat(Run.processesIn(dir)).isEmpty();
        assertThat(endpointsFile().get("pids")).isEmpty();

        sandbox("up").assertStatus(0);
        assertThat(endpointsFile().get("cassandra")).isEqualTo(first.get("cassandra"));
        try (CqlSource source = new CqlSource(endpoints)) {
            source.session().execute("UPDATE k.t SET b = 3 WHERE id = 1");
            assertRows(source, endpoints, List.of("1", "2", "3"));
        }
    }

    @Test
    void aServerThatFailsIsNamedWithTheEndOfItsLog() throws Exception {
        Sandbox.in(dir).only(Part.POSTGRES).start().close();
        Files.writeString(dir.resolve("postgres/data/postgresql.auto.conf"), "no_such_setting = 1\n");

        assertThat(sandbox("up").assertStatus(2).err())
                .startsWith("tailrace: postgres did not start")
                .contains("logs/postgres.log", "no_such_setting")
                .doesNotContain("\tat ");
        assertThat(Run.processesIn(dir)).isEmpty();
    }

    private Run.Result sandbox(String verb) throws IOException, InterruptedException {
        return Run.tailrace(scratch, "sandbox", verb, "--dir", dir);
    }

    private JsonNode endpointsFile() throws IOException {
        return new ObjectMapper().readTree(dir.resolve("endpoints.json").toFile());
    }

    private static void assertRows(CqlSource source, Endpoints endpoints, List<String> onlyRow) {
        List<TablePair> tables = new Comparison(source, endpoints, table -> true).settle(Duration.ZERO, Stack.TIMEOUT);
        assertThat(tables).map(TablePair::target).containsExactly("Postgres", "Elasticsearch", "Redis");
        assertThat(tables).allSatisfy(table -> assertThat(table.sink().rows()).containsExactly(onlyRow));
    }
}
