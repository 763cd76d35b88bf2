package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import redis.clients.jedis.Jedis;

/** {@code tailrace verify} on the sandbox's own settings file. Whether a repair worked is told by the tests' oracle. */
class VerifyIT {
    private static final List<String> SINKS = List.of("elasticsearch", "postgres", "redis");
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path scratch;

    private Run.Result verify(Object... arguments) throws Exception {
        List<Object> all =
                new ArrayList<>(List.of("verify", "--config", Stack.sandbox().settingsFile()));
        all.addAll(List.of(arguments));
        return Run.tailrace(scratch, all.toArray());
    }

    /** One line for each row found. */
    private static List<String> found(Run.Result result) throws IOException {
        List<String> lines = new ArrayList<>();
        for (JsonNode each : JSON.readTree(result.out()).path("results")) {
            each.at("/found/rows")
                    .forEach(row -> lines.add(each.path("sink").asText() + " "
                            + row.path("kind").asText() + " " + row.path("key") + row.path("columns")));
        }
        return lines;
    }

    private static List<String> inEachSink(String... findings) {
        return SINKS.stream()
                .flatMap(sink -> Stream.of(findings).map(finding -> sink + " " + finding))
                .toList();
    }

    private static void create(String keyspace, String table) {
        Stack.createKeyspace(keyspace);
        Stack.source().changeSchema("CREATE TABLE " + keyspace + "." + table + " WITH cdc = true");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void findsAndRepairsAChangedAMissingAndAnExtraRowInEachSink() throws Exception {
        create("tampered", "t (id int PRIMARY KEY, name text, total decimal, tags set<text>)");
        for (int id = 1; id <= 50; id++) {
            Stack.execute("INSERT INTO tampered.t (id, name, total, tags) VALUES (" + id + ", 'private', 1.50, {'a'})");
        }
        Stack.awaitEqual("tampered");
        Tampering.postgres("UPDATE tampered.t SET total = 9 WHERE id = 1; DELETE FROM tampered.t WHERE id = 2;"
                + " INSERT INTO tampered.t (id, __row_version) VALUES (99, 1)");
        String changed = "{\"id\":1,\"name\":\"private\",\"total\":9,\"tags\":[\"a\"]}";
        Tampering.elasticsearch("PUT", "/tampered.t/_doc/1", changed);
        Tampering.elasticsearch("DELETE", "/tampered.t/_doc/2", "");
        Tampering.elasticsearch("PUT", "/tampered.t/_doc/99", "{\"id\":99}");
        try (Jedis redis = Tampering.redis()) {
            redis.mset("tampered:t:1", changed, "tampered:t:99", "{\"id\":99}");
            redis.del("tampered:t:2");
        }

        assertThat(found(verify("tampered.t", "--json").assertStatus(1)))
                .containsExactlyInAnyOrderElementsOf(
                        inEachSink("different {\"id\":1}[\"total\"]", "missing {\"id\":2}[]", "extra {\"id\":99}[]"));
        assertThat(verify("tampered.t", "--repair").assertStatus(0).out())
                .contains(SINKS.stream()
                        .map(sink -> "tampered.t in " + sink + ": repaired, 50 rows compared")
                        .toList())
                .contains("different {\"id\":1} in total", "Equal after the repair.")
                .doesNotContain("private", "resync");

        Stack.awaitEqual("tampered");
        try (RowHistory history = new RowHistory("cdc-rows.tampered.t")) {
            assertThat(history.rows()).hasSize(50);
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void raisesNoFalseAlarmUnderConstantWrites() throws Exception {
        create("restless", "t (p int, c int, s int static, flag boolean, n int, PRIMARY KEY (p, c))");
        Stack.execute("INSERT INTO restless.t (p, c, n) VALUES (0, 0, 0)");
        Stack.awaitEqual("restless");
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> writes =
                CompletableFuture.runAsync(() -> write(stop), task -> new Thread(task).start());
        try {
            JsonNode report =
                    JSON.readTree(verify("restless.t", "--json").assertStatus(0).out());

            assertThat(report.path("results").findValuesAsText("verdict")).containsExactly("equal", "equal", "equal");
            assertThat(writes).as("the writes went on throughout").isNotDone();
        } finally {
            stop.set(true);
            writes.join();
        }
    }

    /** Over few rows and few values, so that many a row is back at an earlier state when it is looked at again. */
    private static void write(AtomicBoolean stop) {
        Random random = new Random(7);
        while (!stop.get()) {
            // At full speed, the writes would outrun a pipeline that shares its cores with three nodes.
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            String partition = " WHERE p = " + random.nextInt(40);
            String row = partition + " AND c = " + random.nextInt(8);
            Stack.execute(
                    switch (random.nextInt(16)) {
                        case 0 -> "DELETE FROM restless.t" + partition;
                        case 1 -> "UPDATE restless.t SET s = " + random.nextInt(2) + partition;
                        case 2, 3 -> "DELETE FROM restless.t" + row;
                        case 4 -> "UPDATE restless.t USING TTL 2 SET n = 1" + row;
                        case 5, 6, 7 -> "UPDATE restless.t SET n = " + random.nextInt() + " WHERE p = -1 AND c = 0";
                        default -> "UPDATE restless.t SET flag = " + random.nextBoolean() + row;
                    });
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @Tag("long")
    void readsEveryTypeAndFindsExtraRowsUnderAwkwardKeys() throws Exception {
        Stack.play(
                "awkward",
                """
                CREATE KEYSPACE awkward WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                CREATE TYPE awkward.place (name text, since date);
                CREATE TABLE awkward.t ("Key" text, bl blob, ts timestamp, tm time, ip inet, d double, days frozen<list<date>>,
                  m frozen<map<int, text>>, home frozen<place>, s text static, de decimal, vi varint, f float, du duration, t2 time,
                  u uuid, places list<frozen<place>>, pair tuple<int, text>, v vector<float, 2>, scores map<text, double>,
                  PRIMARY KEY (("Key", bl), ts, tm, ip, d, days, m, home)) WITH cdc = true;
                INSERT INTO awkward.t ("Key", bl, s) VALUES ('static only', 0x01, 'stays');
                INSERT INTO awkward.t ("Key", bl, s) VALUES ('static only', 0x02, 'goes');
                """
                        + Stream.of("'stays'", "'a:b~%{*}\"ü'", "'" + "long".repeat(200) + "'")
                                .map(key -> """
                INSERT INTO awkward.t ("Key", bl, ts, tm, ip, d, days, m, home, de, vi, f, du, t2, u, places, pair, v, scores)
                  VALUES (KEY, 0xfffe, '2024-02-29 12:34:56.789+0000', '01:02:03.000000004', '2001:db8::1', 0.1, ['1600-01-01'],
                  {-10: 'x', 2: 'y'}, {name: 'Köln'}, 0.000000000000000000000123456789012345678901, 123456789012345678901234567890,
                  NaN, 1mo2d3ns, '23:59:59.999999999', 123e4567-e89b-42d3-a456-426614174000, [{name: 'a', since: '2020-01-01'}],
                  (1, null), [0.1, -1], {'x': 1e300});
                """.replace("KEY", key))
                                .collect(Collectors.joining()));
        Tampering.postgres("CREATE TABLE awkward.saved AS TABLE awkward.t");
        Tampering.elasticsearch("POST", "/awkward.t/_refresh", "");
        JsonNode documents =
                Tampering.elasticsearch("POST", "/awkward.t/_search", "{}").at("/hits/hits");
        try (Jedis redis = Tampering.redis()) {
            Map<String, String> values =
                    redis.keys("awkward:t:*").stream().collect(Collectors.toMap(key -> key, redis::get));
            Stack.execute("DELETE FROM awkward.t WHERE \"Key\" IN ('static only', 'a:b~%{*}\"ü', '" + "long".repeat(200)
                    + "') AND bl IN (0x02, 0xfffe)");
            Stack.awaitEqual("awkward");
            Tampering.postgres("INSERT INTO awkward.t SELECT * FROM awkward.saved ON CONFLICT DO NOTHING");
            for (JsonNode document : documents) {
                String id = document.path("_id").asText();
                if (!id.startsWith("stays")
                        && !document.at("/_source/s").asText().equals("stays")) {
                    Tampering.elasticsearch(
                            "PUT",
                            "/awkward.t/_doc/" + URLEncoder.encode(id, UTF_8).replace("+", "%20"),
                            document.path("_source").toString());
                }
            }
            values.forEach(redis::set);
        }

        assertThat(found(verify("awkward.t", "--repair", "--json").assertStatus(0)))
                .map(line -> line.substring(0, line.indexOf('{')))
                .containsExactlyElementsOf(inEachSink("extra ", "extra ", "extra "));
        Stack.awaitEqual("awkward");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @Tag("long")
    void tellsWhatItCouldNotCompare() throws Exception {
        Stack.play("unproven", """
                CREATE KEYSPACE unproven WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                CREATE TABLE unproven.t (id int PRIMARY KEY, v int) WITH cdc = true;
                INSERT INTO unproven.t (id, v) VALUES (1, 1);
                """);
        try (Jedis redis = Tampering.redis()) {
            redis.set("unproven:t:seven", "{}");
        }
        Path neverRan = sinkFile(
                "never-ran",
                "PostgresSink",
                Stack.endpoints().jdbcUrl(),
                Map.of("connection.user", "postgres", "table.name.format", "nowhere.${table}"));
        Path cache = sinkFile("cache", "RedisSink", Stack.endpoints().redis(), Map.of("mode", "invalidate"));

        assertThat(verify("unproven.t", "--sink-file", neverRan, "--sink-file", cache, "--timeout", 1)
                        .assertStatus(2)
                        .out())
                .contains(
                        "in never-ran: unknown",
                        "may still be on their way",
                        "in cache: unknown",
                        "stores no rows",
                        "Could not tell.")
                .doesNotContain("missing");
        assertThat(verify("unproven.t", "--sink", "redis", "--repair")
                        .assertStatus(1)
                        .out())
                .contains("extra     \"unproven:t:seven\"", "Delete it in the sink.")
                .doesNotContain("postgres");
        assertThat(verify("unproven.t", "--sample", "0").onlyError()).contains("--sample");
    }

    private Path sinkFile(String name, String className, String url, Map<String, String> more) throws IOException {
        Map<String, String> config = new HashMap<>(more);
        config.putAll(Map.of("connector.class", className, "connection.url", url, "topics.regex", "cdc-rows\\..*"));
        return Files.writeString(
                scratch.resolve(name + ".json"), JSON.writeValueAsString(Map.of("name", name, "config", config)));
    }

    @Test
    @Tag("long")
    @Execution(ExecutionMode.CONCURRENT)
    void resyncsWhenTheReconcilerHasARowWrong() throws Exception {
        create("bypassed", "t (p int PRIMARY KEY, v int)");
        IntStream.range(1, 4).forEach(p -> Stack.execute("INSERT INTO bypassed.t (p, v) VALUES (" + p + ", 1)"));
        Stack.awaitEqual("bypassed");
        Forgery.insert("bypassed.t", 4);

        Run.Result result = verify("bypassed.t", "--repair", "--json").assertStatus(0);

        assertThat(found(result)).containsExactlyInAnyOrderElementsOf(inEachSink("extra {\"p\":4}[]"));
        assertThat(JSON.readTree(result.out()).findValuesAsText("resynced")).containsExactly("true", "true", "true");
        Stack.awaitEqual("bypassed");
    }

    @Test
    @Tag("long")
    @Execution(ExecutionMode.CONCURRENT)
    void followsSoftDeletesTemplatesAndExcludedColumns() throws Exception {
        create("softly", "t (id int PRIMARY KEY, v int, secret text)");
        Map<String, String> settings = Map.of("table.name.format", "public.copy_of_${table}");
        try (ExampleConnector sink = new ExampleConnector("postgres-soft-delete.json", "softly", "softly", settings)) {
            IntStream.range(0, 200)
                    .forEach(id -> Stack.execute("INSERT INTO softly.t (id, v, secret) VALUES (" + id + ", 1, 'x')"));
            Stack.execute("DELETE FROM softly.t WHERE id = 0");
            String deleted = "SELECT id FROM copy_of_t WHERE __deleted";
            sink.awaitRows(deleted, () -> List.of("0"));
            try (Connection softly = DriverManager.getConnection(
                    Stack.endpoints().jdbcUrl().replaceFirst("postgres$", "softly"), "postgres", "")) {
                verify("softly.t").assertStatus(0);
                softly.createStatement().execute("UPDATE copy_of_t SET __deleted = NOT __deleted WHERE id < 2");
            }

            assertThat(found(verify("softly.t", "--repair", "--json").assertStatus(0)))
                    .containsExactly("softly missing {\"id\":1}[]", "softly extra {\"id\":0}[]");
            sink.awaitRows(deleted, () -> List.of("0"));
            JsonNode sample = JSON.readTree(verify("softly.t", "--sink", "softly", "--sample", "50%", "--json")
                    .assertStatus(0)
                    .out());
            assertThat(sample.at("/results/0/rows").asInt()).isBetween(50, 150);
        }
    }

    @Test
    @Tag("long")
    @Execution(ExecutionMode.CONCURRENT)
    void aRowWhoseKeyTheSinkSpellsOtherwiseIsNotExtra() throws Exception {
        create("respelt", "t (id decimal PRIMARY KEY, v int)");
        Stack.execute("INSERT INTO respelt.t (id, v) VALUES (1E+3, 1)");
        Stack.awaitEqual("respelt");

        // So large a sample looks up nearly every key of the sink, and so small a one finds no row.
        assertThat(verify("respelt.t", "--sink", "postgres", "--sample", "99.99999", "--repair")
                        .assertStatus(0)
                        .out())
                .doesNotContain("extra");
        assertThat(Stack.query("SELECT id FROM respelt.t")).containsExactly("1000");
        Tampering.postgres("DELETE FROM respelt.t");
        assertThat(verify("respelt.t", "--sink", "postgres", "--sample", "0.00001")
                        .assertStatus(1)
                        .out())
                .contains("1 missing");
    }
}
