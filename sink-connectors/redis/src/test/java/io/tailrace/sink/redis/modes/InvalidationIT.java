package io.tailrace.sink.redis.modes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.redis.RedisSinkTask;
import io.tailrace.sink.redis.RedisTestBase;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.RetriableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private Sink clearing(String templates) {
        return sink("mode", "invalidate", "key.format.shop.users", templates);
    }

    private void cache(String... keys) {
        List.of(keys).forEach(key -> redis.set(key, "cached"));
    }
}
