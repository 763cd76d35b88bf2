package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline file on the shared sandbox. The oracle of a selection is Postgres's own, on the sandbox's full copy of the table. */
class PipelineFileIT {
    private static final String KEY = "a key that is long enough";
    private static final String PRODUCTS = "SELECT concat_ws('|', id, status, price) FROM ";

    @TempDir
    Path scratch;

    @AfterEach
    void removeTheSinks() throws Exception {
        apply("{}").assertStatus(0);
    }

    private Run.Result apply(String sinks, String... options) throws Exception {
        Path file = Files.writeString(
                scratch.resolve("pipeline.yaml"),
                "sinks: "
                        + sinks.replace("POSTGRES", Stack.endpoints().postgres().replace("@", ":hunter2@")));
        return TopicRig.tailrace(
                scratch,
                Stream.concat(Stream.of("apply", file), Stream.of(options)).toArray());
    }

    private static String selected(String where, String exclude) {
        return """

                  chosen:
                    type: postgres
                    url: POSTGRES
                    hash_key: %s
                    tables: &tables
                      - name: piped.products
                        where: %s
                        exclude: [%s]
                        hash: [owner]
                        target: chosen.catalogue
                      - name: piped.users
                        hash: [email]
                        target: chosen.users
                    settings:
                      tasks.max: 1
                  lake:
                    type: iceberg
                    url: file://%s
                    hash_key: %1$s
                    tables: *tables
                    settings: {tasks.max: 1, commit.interval.ms: 1000}
                """.formatted(KEY, where, exclude, lake());
    }

    /** It outlives the test, since the sink may still write while it is removed. */
    private static Path lake() {
        return Stack.sandbox().dir().resolve("lake");
    }

    private static void awaitRows(String query, String oracle) {
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Stack.query(query))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(Stack.query(oracle)));
    }

    @Test
    void aSinkFollowsItsSelectionAsRowsAndTheFileChange() throws Exception {
        Stack.createKeyspace("piped");
        Stack.source()
                .changeSchema(
                        "CREATE TABLE piped.products (id int PRIMARY KEY, status text, price int, owner text) WITH cdc = true");
        Stack.source().changeSchema("CREATE TABLE piped.users (email text PRIMARY KEY, n int) WITH cdc = true");
        for (int id = 0; id < 12; id++) {
            Stack.execute(
                    "INSERT INTO piped.products (id, status, price, owner) VALUES (%d, %s, %d, 'user%d@example.org')"
                            .formatted(id, List.of("'live'", "'draft'", "null").get(id % 3), id % 4, id % 2));
            Stack.execute("INSERT INTO piped.users (email, n) VALUES ('user%d@example.org', %1$d)".formatted(id));
        }
        Stack.awaitEqual("piped");
        Stack.source().changeSchema("ALTER TABLE piped.products ADD cost int");
        Stack.execute("UPDATE piped.products SET cost = 5 WHERE id IN (3, 4)");
        Stack.awaitEqual("piped");
        String where = "status = 'live' AND price > 0";

        assertThat(apply(selected(where, "cots")).onlyError())
                .contains("pipeline.yaml line 9: exclude names cots", "Did you mean cost?");
        assertThat(apply(selected(where, "cost")).assertStatus(0).out()).contains("create  chosen");

        Stack.execute("UPDATE piped.products SET status = 'live' WHERE id = 1");
        Stack.execute("UPDATE piped.products SET price = 0 WHERE id = 6");
        Stack.execute("DELETE FROM piped.users WHERE email = 'user7@example.org'");
        Stack.awaitEqual("piped");
        awaitRows(PRODUCTS + "chosen.catalogue", PRODUCTS + "piped.products WHERE " + where);
        String join = "SELECT id || ':' || n FROM %s p JOIN %s u ON owner = email WHERE " + where;
        awaitRows(join.formatted("chosen.catalogue", "chosen.users"), join.formatted("piped.products", "piped.users"));
        assertThat(
                        Stack.query(
                                "SELECT to_jsonb(t)::text FROM chosen.catalogue t UNION SELECT to_jsonb(t)::text FROM chosen.users t"))
                .noneMatch(row -> row.matches(".*(example|cost).*"));
        assertThat(ExampleConnector.get("/connectors/chosen/tasks").toString())
                .contains("hash.key")
                .doesNotContain(KEY, "hunter2");

        String other = "NOT status IN ('live') OR price = 0";
        assertThat(apply(selected(other, "cost")).assertStatus(0).out())
                .contains("change  chosen", where + " -> " + other);
        awaitRows(PRODUCTS + "chosen.catalogue", PRODUCTS + "piped.products WHERE " + other);
        assertThat(apply(selected(other, "cost")).assertStatus(0).out()).contains("Nothing to change.");

        Tampering.postgres("INSERT INTO chosen.catalogue (id, status, __row_version) VALUES (3, 'live', 1)");
        assertThat(TopicRig.tailrace(
                                scratch,
                                "verify",
                                "--repair",
                                "--sink",
                                "chosen",
                                "--sink",
                                "lake",
                                "piped.products",
                                "piped.users")
                        .assertStatus(0)
                        .out())
                .contains("extra", "piped.products in lake: equal", "piped.users in lake: equal");
        assertThat(Lake.column(lake().resolve("chosen/catalogue"), "id"))
                .containsExactlyInAnyOrderElementsOf(Stack.query("SELECT id FROM piped.products WHERE " + other));
        awaitRows(PRODUCTS + "chosen.catalogue", PRODUCTS + "piped.products WHERE " + other);
    }

    @Test
    @Tag("long")
    void itChecksEverySinkBeforeItChangesAnyAndLeavesOtherConnectorsAlone() throws Exception {
        String good = "\n  good: {type: postgres, url: 'POSTGRES', tables: later.t}\n";

        assertThat(apply(
                                good
                                        + "  redis: {type: postgres, url: 'POSTGRES'}\n  bad: {type: postgres, url: 'POSTGRES_no'}")
                        .assertStatus(2)
                        .err())
                .contains("line 3: Connect has a connector redis that this pipeline did not make", "line 4: bad: ")
                .doesNotContain("hunter2");
        assertThat(apply(good, "--dry-run").assertStatus(0).out()).contains("create  good");

        assertThat(ExampleConnector.get("/connectors").toString())
                .doesNotContain("good")
                .contains("redis");
        assertThat(Stack.sandbox().folder("connect").resolve("secrets"))
                .isDirectoryNotContaining("glob:**/secrets/*-*");
    }

    @Test
    @Tag("long")
    void aMisspeltColumnStopsItsTableAloneAndAbortedEventsNeverArriveWithTheFewestSettings() throws Exception {
        Stack.createKeyspace("typo");
        SandboxSinks.createTable("typo.stopped", 3);
        SandboxSinks.createTable("typo.flowing", 3);
        Stack.awaitEqual("typo");
        Forgery.tombstone("typo.flowing", KafkaProducer::abortTransaction);
        Map<String, String> select = Map.of(
                "transforms", "s",
                "transforms.s.type", "io.tailrace.smt.Select",
                "transforms.s.schema.registry.url", Stack.endpoints().registry(),
                "transforms.s.tables", "typo.stopped",
                "transforms.s.exclude", "w");

        try (ExampleConnector sink = new ExampleConnector("postgres-sink.json", "typo", "typo", select)) {
            SandboxSinks.awaitNote(
                    "typo", "typo.stopped", note -> note.toString().contains("exclude names w"));
            TopicRig.tailrace(scratch, "wait", "--sink", "typo", "typo.flowing").assertStatus(0);
            assertThat(sink.query("SELECT id FROM typo.flowing")).containsExactlyInAnyOrder("0", "1", "2");
            assertThat(sink.query("SELECT tablename FROM pg_tables WHERE tablename = 'stopped'"))
                    .isEmpty();

            Stack.source().changeSchema("ALTER TABLE typo.stopped ADD w text");
            Stack.execute("UPDATE typo.stopped SET w = 'hush' WHERE id = 3");
            sink.awaitRows(
                    "SELECT id FROM typo.stopped t WHERE to_jsonb(t)::text NOT LIKE '%hush%'",
                    () -> List.of("0", "1", "2", "3"));
        }
    }

    @Test
    @Tag("long")
    void aWebhookHearsOnlyOfSelectedRowsAndOfOldOnesThatANewRuleSelects() throws Exception {
        Stack.createKeyspace("heard");
        SandboxSinks.createTable("heard.t", 4);
        Set<String> keys = ConcurrentHashMap.newKeySet();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                keys.addAll(new ObjectMapper()
                        .readTree(exchange.getRequestBody())
                        .at("/data/events")
                        .findValuesAsText("id"));
                exchange.sendResponseHeaders(204, -1);
            }
        });
        server.start();
        String sink = "{heard: {type: webhook, url: 'http://127.0.0.1:"
                + server.getAddress().getPort()
                + "/', secret: whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb3IgbW9yZQ==, tables: [{name: heard.t, where: id < %d}]}}";
        try {
            apply(sink.formatted(1)).assertStatus(0);
            Stack.execute("DELETE FROM heard.t WHERE id = 3");
            TopicRig.tailrace(scratch, "wait", "--sink", "heard").assertStatus(0);
            assertThat(keys).containsExactly("0");

            apply(sink.formatted(3)).assertStatus(0);
            TopicRig.tailrace(scratch, "wait", "--sink", "heard").assertStatus(0);
            assertThat(keys).containsExactlyInAnyOrder("0", "1", "2");
        } finally {
            server.stop(0);
        }
    }

    @Test
    @Tag("long")
    void aForgottenKeyLeavesHistoriesAndSoftDeletesAndStaysOutOfNewOnes() throws Exception {
        Stack.createKeyspace("forgets");
        SandboxSinks.createTable("forgets.t", 3);
        SandboxSinks.write("forgets.t", 1, "second");
        Stack.awaitEqual("forgets");
        String sink =
                "\n  %1$s: {type: postgres, url: 'POSTGRES', tables: [{name: forgets.t, target: forgets.%1$s}], settings: {mode: %2$s}}";
        String sinks = sink.formatted("history", "history") + sink.formatted("soft", "soft-delete");
        apply(sinks).assertStatus(0);
        Stack.execute("DELETE FROM forgets.t WHERE id IN (1, 2)");

        assertThat(TopicRig.tailrace(scratch, "forget", "forgets.t", "1", "0")
                        .assertStatus(1)
                        .err())
                .isEqualTo("The row {\"id\":0} exists. Delete it in Cassandra first.\n");
        apply(sinks + sink.formatted("later", "history")).assertStatus(0);
        TopicRig.tailrace(scratch, "wait", "--sink", "later").assertStatus(0);

        for (String table : List.of("history", "soft", "later")) {
            assertThat(Stack.query("SELECT DISTINCT id FROM forgets." + table))
                    .as(table)
                    .containsExactlyInAnyOrder("0", "2");
        }
    }
}
