package io.tailrace.sink.redis.modes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.redis.RedisSinkTask;
import io.tailrace.sink.redis.RedisTestBase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.RetriableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class InvalidationIT extends RedisTestBase {
    private static final String TEMPLATES = "user:${id}, email:${email}";

    @Test
    void everyKeyThatARowHadInABatchIsCleared() {
        cache("user:1", "user:2", "email:a", "email:b", "email:c", "email:other");

        clearing(TEMPLATES)
                .put(
                        users.update(1, List.of(1, "a"), List.of(1, "b")),
                        users.update(2, List.of(1, "b"), List.of(1, "c")));

        assertThat(redis.keys("*")).containsExactlyInAnyOrder("user:2", "email:other");
    }

    @Test
    void aDeleteClearsByItsBeforeImageAndATombstoneByItsKey() {
        cache("user:1", "email:a", "user:2");

        Sink sink = clearing(TEMPLATES);
        sink.put(users.tombstone(1, 1), users.delete(1, 1, "a"), users.tombstone(1, 2));

        assertThat(redis.dbSize()).isZero();
        assertThat(sink.rejected).isEmpty();
    }

    @Test
    void anOldEventStillClearsAndNothingIsWritten() {
        Sink sink = clearing(TEMPLATES);
        sink.put(users.upsert(2, 1, "a"));
        redis.hset("user:1", "any", "type");

        sink.put(users.upsert(1, 1, "a"));

        assertThat(redis.dbSize()).isZero();
    }

    @Test
    void valuesAreNeitherEscapedNorPatternsAndANullMakesNoKey() {
        cache("email:a:{b}%${id}", "email:other", "email:null", "email:");

        clearing(TEMPLATES).put(users.upsert(1, 1, "a:{b}%${id}"), users.upsert(1, 2, "*"), users.upsert(1, 3, null));

        assertThat(redis.keys("*")).containsExactlyInAnyOrder("email:other", "email:null", "email:");
    }

    @Test
    void aTableWithoutTemplatesHasTheGeneralFormatsKeys() {
        cache("shop:items:a%3Ab", "shop:users:1");

        sink("mode", "invalidate", "key.format.shop.users", TEMPLATES, "key.format", "${keyspace}:${table}:${key}")
                .put(new Events("shop", "items").key("k", "text").upsert(1, "a:b"), users.upsert(1, 1, "a"));

        assertThat(redis.keys("*")).containsExactly("shop:users:1");
    }

    @Test
    void renamedDroppedAndOddlyNamedColumnsAreFollowed() {
        Events renamed =
                new Events("shop", "users").key("a,b", Cql.type("int"), 2).dropped("email", 2);
        cache("user:1", "all-users");

        Sink sink = clearing("user:${a,b},email:${email},all-users");
        sink.put(renamed.upsert(1, 1));

        assertThat(redis.dbSize()).isZero();
        assertThat(sink.rejected).isEmpty();
    }

    @Test
    void aMisspeltColumnIsReportedAndTheOtherKeysAreCleared() {
        cache("user:1");
        Sink sink = clearing("email:${emial},user:${id}");

        sink.put(users.upsert(1, 1, "secret"));

        assertThat(redis.dbSize()).isZero();
        assertThat(sink.reasons)
                .singleElement()
                .asString()
                .contains("\"emial\"", "key.format.shop.users")
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource({"shop.usrs, looks like it", "Shop.Users, looks like it", "store.customers, would clear nothing"})
    void aMisspeltTableHoldsItsChangesBackAndSaysSo(String table, String cause) {
        Sink sink = sink("mode", "invalidate", "key.format." + table, TEMPLATES);

        sink.put(users.upsert(1, 1, "a"));

        assertThat(sink.note().blocked()).contains("key.format.shop.users is not set", cause);
    }

    @ParameterizedTest
    @CsvSource({"email:${emial}, emial", "user:{id}, ${id}", "user:$id, ${id}"})
    void aTemplateThatCanNameNoKeyShowsInTheNote(String template, String cause) {
        Map<String, String> settings =
                Map.of("connection.url", server.url(), "mode", "invalidate", "key.format.shop.users", template);
        try (Sink sink = new Sink(new RedisSinkTask(), settings, false)) {
            sink.put(users.upsert(1, 1, "a"));

            assertThat(sink.note().setAsideReason()).contains("key.format.shop.users", cause);
        }
    }

    @Test
    void unwrappedRecordsServeOnlyKeysMadeOfThePrimaryKey() {
        cache("user:1");
        Sink byKey = clearing("user:${id}");
        Sink byValue = clearing(TEMPLATES);

        for (Sink sink : List.of(byKey, byValue)) {
            sink.put(Events.unwrapped(users.update(1, List.of(1, "a"), List.of(1, "b")), false));
            assertThat(redis.dbSize()).isZero();
        }

        assertThat(byKey.rejected).isEmpty();
        assertThat(byValue.reasons).singleElement().asString().contains("before image", "\"email\"");
    }

    @Test
    void aRestartLosesNoInvalidation() {
        cache("user:1", "user:2");
        Sink sink = clearing(TEMPLATES);
        sink.put(users.tombstone(1, 1));

        server.close();
        assertThatThrownBy(() -> sink.put(users.tombstone(2, 2))).isInstanceOf(RetriableException.class);
        server.start();
        assertThat(server.values("*")).hasSize(1);
        sink.put(users.tombstone(2, 2));

        assertThat(server.values("*")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "members(pages:${email})",
                "user:${id} , MEMBERS ( pages:${email} )",
                "members(pages:${email}),pages:${email}"
            })
    void theKeysInTheSetsOfTheOldAndTheNewValueAreCleared(String templates) {
        cache("page:1", "page:2", "page:3", "page:4");
        redis.sadd("pages:a", "page:1", "page:2", "expired");
        redis.sadd("pages:b", "page:2", "page:3");
        redis.sadd("pages:c", "page:3", "page:4");
        Sink sink = clearing(templates);

        sink.put(users.update(1, List.of(1, "a"), List.of(1, "b")), users.upsert(1, 2, "has no set"));

        assertThat(redis.keys("*")).containsExactlyInAnyOrder("page:4", "pages:c");
        assertThat(sink.rejected).isEmpty();
    }

    @Test
    void largeSetsManySetsAndKeysThatAreNotTextAreClearedWithNoScanOfTheKeyspace() {
        byte[] serialized = {(byte) 0xac, (byte) 0xed, 0, 5};
        redis.set(serialized, serialized);
        redis.sadd("pages:0".getBytes(UTF_8), serialized);
        String[] pages = IntStream.range(0, 20_000).mapToObj(i -> "page:" + i).toArray(String[]::new);
        redis.mset(pages);
        redis.sadd("pages:1", pages);
        IntStream.range(2, 250).forEach(i -> {
            cache("list:" + i);
            redis.sadd("pages:" + i, "list:" + i);
        });
        redis.configResetStat();

        clearing("members(pages:${id})")
                .put(IntStream.range(0, 250)
                        .mapToObj(i -> users.tombstone(1, i))
                        .toList());

        assertThat(redis.dbSize()).isZero();
        assertThat(redis.info("commandstats")).contains("cmdstat_sscan").doesNotContain("cmdstat_scan", "cmdstat_keys");
    }

    @Test
    void aKeyStaysListedUntilItHasBeenDeleted() {
        cache("page:1");
        redis.sadd("pages:1", "page:1");
        Sink sink = clearing("members(pages:${id})");

        redis.aclSetUser("default", "-unlink");
        try {
            sink.put(users.tombstone(1, 1));
        } finally {
            redis.aclSetUser("default", "+unlink");
        }

        assertThat(sink.note().blocked()).contains("+unlink");
        assertThat(redis.smembers("pages:1")).containsExactly("page:1");
    }

    @Test
    void aKeyThatIsCachedAgainWhileItsSetIsClearedIsNeverLeftUnlisted() throws Exception {
        Sink sink = clearing("members(pages:${id})");
        try (Jedis application = server.client()) {
            for (int round = 0; round < 300; round++) {
                String script = "redis.call('SET', 'page', 'cached') redis.call('SADD', 'pages:1', 'page')";
                application.eval(script);
                int times = round % 20;
                var caching = CompletableFuture.runAsync(
                        () -> IntStream.range(0, times).forEach(i -> application.eval(script)));
                sink.put(users.tombstone(round, 1));
                caching.get();

                assertThat(!redis.exists("page") || redis.sismember("pages:1", "page"))
                        .isTrue();
            }
        }
    }

    @Test
    void aGroupThatIsNotASetIsReportedAndLeftAlone() {
        cache("user:1", "pages:1");
        Sink sink = clearing("members(pages:${id}),user:${id}");

        sink.put(users.upsert(1, 1, "a"));

        assertThat(redis.keys("*")).containsExactly("pages:1");
        assertThat(sink.reasons).singleElement().asString().contains("other than a set", "key.format.shop.users");
    }

    private Sink clearing(String templates) {
        return sink("mode", "invalidate", "key.format.shop.users", templates);
    }

    private void cache(String... keys) {
        List.of(keys).forEach(key -> redis.set(key, "cached"));
    }
}
