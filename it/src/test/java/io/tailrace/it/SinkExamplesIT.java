package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The examples of the Postgres and Redis sinks, in the shared worker, fed from Cassandra. */
class SinkExamplesIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    @Tag("long")
    void eachPostgresModeKeepsWhatItShould() throws Exception {
        Stack.createKeyspace("modes");
        Stack.source().changeSchema("CREATE TABLE modes.t (k int PRIMARY KEY, v text) WITH cdc = true");
        Stack.execute("INSERT INTO modes.t (k, v) VALUES (1, 'a') USING TIMESTAMP 10");
        Stack.execute("INSERT INTO modes.t (k, v) VALUES (2, 'b') USING TIMESTAMP 20");
        Stack.awaitEqual("modes");
        Map<String, String> unwrapping = Map.of("transforms", "flat", "transforms.flat.type", "io.tailrace.smt.Unwrap");
        try (var flat = new ExampleConnector("postgres-sink.json", "modes_flat", "modes", unwrapping);
                var soft = new ExampleConnector("postgres-soft-delete.json", "modes_soft", "modes", Map.of());
                var history = new ExampleConnector("postgres-history.json", "modes_history", "modes", Map.of())) {
            Stack.execute("UPDATE modes.t USING TIMESTAMP 30 SET v = 'c' WHERE k = 1");
            Stack.execute("DELETE FROM modes.t USING TIMESTAMP 40 WHERE k = 2");

            flat.awaitRows("SELECT v FROM modes.t", () -> select("modes.t"));
            soft.awaitRows(
                    "SELECT concat_ws(' ', k, v, __deleted) FROM modes_archive.t", () -> List.of("1 c f", "2 b t"));
            history.awaitRows(
                    "SELECT concat_ws(' ', k, v, __op, __cause, __ts_us) FROM modes_history.t",
                    () -> List.of("1 a c write 10", "2 b c write 20", "1 c u write 30", "2 b d write 40"));
        }
    }

    @Test
    @SuppressWarnings("try") // The connector only has to run.
    void invalidationClearsTheKeysOfOldAndNewValues() throws Exception {
        Stack.createKeyspace("shop");
        Stack.source().changeSchema("CREATE TABLE shop.users (id int PRIMARY KEY, email text) WITH cdc = true");
        String url = Stack.endpoints().redis() + "/1";
        try (Jedis cache = new Jedis(URI.create(url))) {
            cache.mset("user:1", "x", "user:2", "x");
            Stack.execute("INSERT INTO shop.users (id, email) VALUES (1, 'old@example.org')");
            Stack.awaitEqual("shop");
            try (var sink =
                    new ExampleConnector("redis-invalidate.json", "clearing", "shop", Map.of("connection.url", url))) {
                awaitKeys(cache, "user:2");
                cache.mset("user:1", "x", "user-by-email:old@example.org", "x", "user-by-email:new@example.org", "x");

                Stack.execute("UPDATE shop.users SET email = 'new@example.org' WHERE id = 1");

                awaitKeys(cache, "user:2");
            }
        }
    }

    /**
     * Each step waits for both sinks, so that a row under a second key would stay behind and show. Cassandra 5 adds no
     * field to a type in a partition key.
     */
    @Test
    @SuppressWarnings("try")
    @Tag("long")
    void aUserTypeInAKeyAddressesTheSameRowAfterAlterType() throws Exception {
        Stack.createKeyspace("keyed");
        alter("CREATE TYPE keyed.part (a int)");
        alter("CREATE TYPE keyed.place (a int)");
        alter("CREATE TABLE keyed.t (p frozen<part>, c frozen<place>, v text, PRIMARY KEY (p, c)) WITH cdc = true");
        write("{a: 1}", "{a: 1}", "updated first");
        write("{a: 1}", "{a: 2}", "deleted later");
        Stack.awaitEqual("keyed");
        String url = Stack.endpoints().redis() + "/2";
        try (Jedis redis = new Jedis(URI.create(url));
                var sink = new ExampleConnector(
                        "redis-mirror.json", "mirroring", "keyed", Map.of("connection.url", url))) {
            awaitBoth(redis, 2);

            alter("ALTER TYPE keyed.place ADD b int");
            write("{a: 1}", "{a: 1}", "after add");
            write("{a: 1}", "{a: 1, b: 1}", "with the new field");
            awaitBoth(redis, 3);

            alter("ALTER TYPE keyed.part RENAME a TO x");
            alter("ALTER TYPE keyed.place RENAME a TO y");
            alter("ALTER TYPE keyed.place ADD a int");
            write("{x: 1}", "{y: 1}", "after rename");
            write("{x: 1}", "{y: 1, b: 1}", "new field, after rename");
            write("{x: 1}", "{a: 1}", "the old name, taken again");
            Stack.execute("DELETE FROM keyed.t WHERE p = {x: 1} AND c = {y: 2}");
            awaitBoth(redis, 3);
        }
    }

    private static void alter(String cql) {
        Stack.source().changeSchema(cql);
    }

    private static void write(String p, String c, String v) {
        Stack.execute("INSERT INTO keyed.t (p, c, v) VALUES (" + p + ", " + c + ", '" + v + "')");
    }

    private static void awaitBoth(Jedis redis, int rows) {
        List<String> source = select("keyed.t");
        assertThat(source).hasSize(rows);
        await().atMost(Stack.TIMEOUT).untilAsserted(() -> {
            assertThat(Stack.query("SELECT v FROM keyed.t")).as("Postgres").containsExactlyInAnyOrderElementsOf(source);
            assertThat(mirrored(redis)).as("Redis").containsExactlyInAnyOrderElementsOf(source);
        });
    }

    private static List<String> mirrored(Jedis redis) throws IOException {
        List<String> values = new ArrayList<>();
        for (String key : redis.keys("keyed:t:*")) {
            values.add(JSON.readTree(String.valueOf(redis.get(key))).path("v").asText());
        }
        return values;
    }

    private static List<String> select(String table) {
        return Stack.source()
                .session()
                .execute("SELECT v FROM " + table)
                .map(row -> row.getString(0))
                .all();
    }

    private static void awaitKeys(Jedis redis, String... keys) {
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(redis.keys("*")).containsExactly(keys));
    }
}
