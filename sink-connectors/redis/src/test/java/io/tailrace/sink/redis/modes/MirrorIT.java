package io.tailrace.sink.redis.modes;

import static io.tailrace.sink.contract.Cql.map;
import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.redis.RedisServer;
import io.tailrace.sink.redis.RedisTestBase;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MirrorIT extends RedisTestBase {
    @Test
    void aRowIsJsonUnderItsRealNames() {
        Events events = new Events("Shop", "Orders")
                .key("id", "int")
                .key("at", "timestamp")
                .column("the \"sum\"", "decimal")
                .column("note", "text")
                .column("tags", map(type("int"), type("double")), 1)
                .column("none", "blob");

        sink().put(Events.unwrapped(
                events.upsert(
                        1,
                        7,
                        Cql.timestamp("2024-01-02T03:04:05Z"),
                        new BigDecimal("0.10"),
                        "é\0",
                        Map.of(1, Double.NaN),
                        null),
                true));

        assertThat(redis.get("Shop:Orders:7:2024-01-02T03%3A04%3A05Z")).isEqualTo("""
                {"id":7,"at":"2024-01-02T03:04:05Z","the \\"sum\\"":0.10,"note":"é\\u0000","tags":{"1":"NaN"},"none":null}""");
    }

    @Test
    void keysOfDifferentRowsNeverCollide() {
        Events pairs = new Events("ks", "t").key("a", "text").key("b", "text");

        sink().put(
                        pairs.upsert(1, "x:y", "z"),
                        pairs.upsert(1, "x", "y:z"),
                        pairs.upsert(1, "x%3Ay", "z"),
                        pairs.upsert(1, "{x}", ""),
                        pairs.upsert(1, "{x}", null),
                        pairs.upsert(1, "{x}", "%null"));

        assertThat(redis.keys("ks:t:*"))
                .containsExactlyInAnyOrder(
                        "ks:t:x%3Ay:z",
                        "ks:t:x:y%3Az",
                        "ks:t:x%253Ay:z",
                        "ks:t:%7Bx%7D:",
                        "ks:t:%7Bx%7D:%null",
                        "ks:t:%7Bx%7D:%25null");
    }

    /** Versions that an earlier release stored must still be found. */
    @Test
    void theKeyOfAVersionNeverChanges() {
        sink().put(users.upsert(9, 1, "a"));

        assertThat(redis.keys("__*")).containsExactly("__tailrace:1:{42732}:shop:users:1");
        assertThat(server.values("__*")).containsExactly("9");
    }

    @Test
    void versionsAreComparedExactly() {
        Sink sink = sink();
        sink.put(users.upsert(Long.MAX_VALUE, 1, "new"), users.upsert(10, 2, "new"));
        sink.put(users.upsert(Long.MAX_VALUE - 1, 1, "old"), users.upsert(9, 2, "old"));

        assertThat(server.values("shop:*")).hasSize(2).allMatch(row -> row.contains("new"));
    }

    /** The old table's events come from another partition, at any time and with any version. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowOfALaterTableOutranksAnEarlierTablesUnderTheSameKey(boolean deleteComesFirst) {
        Events remade = new Events("shop", "users").key("id", Cql.type("text"), 2);
        Sink sink = sink();
        sink.put(deleteComesFirst ? users.tombstone(9, 1) : users.upsert(8, 1, "old"));

        sink.put(withTableId(remade.upsert(5, "1")));
        sink.put(users.upsert(8, 1, "old"));
        sink.put(withTableId(users.tombstone(9, 1)));
        sink.put(withTableId(remade.tombstone(4, "1")));

        assertThat(redis.get("shop:users:1")).isEqualTo("{\"id\":\"1\"}");
        sink.put(withTableId(remade.tombstone(6, "1")));
        assertThat(redis.get("shop:users:1")).isNull();
    }

    private static SinkRecord withTableId(SinkRecord record) {
        Field id = record.keySchema().fields().get(0);
        Schema key = SchemaBuilder.struct()
                .parameters(record.keySchema().parameters())
                .parameter("cql.table_id", "any")
                .field(id.name(), id.schema())
                .build();
        Struct value = new Struct(key).put(id.name(), ((Struct) record.key()).get(id));
        return record.newRecord(record.topic(), 0, key, value, record.valueSchema(), record.value(), null);
    }

    @Test
    void aDeleteIsRememberedForItsTimeAndALiveRowForEver() {
        sink().put(users.tombstone(1, 1));
        String version = redis.keys("*").iterator().next();
        assertThat(redis.ttl(version)).isBetween(863_000L, 864_001L);

        sink().put(users.upsert(2, 1, "back"));
        assertThat(redis.ttl(version)).isEqualTo(-1);

        sink("delete.retention.ms", "0").put(users.tombstone(3, 1));
        await().until(() -> redis.keys("*").isEmpty());
    }

    @Test
    void aReplayRestoresARowThatSomeoneDeleted() {
        sink().put(users.upsert(2, 1, "new"));
        redis.del("shop:users:1");

        sink().put(users.upsert(1, 1, "old"));
        assertThat(redis.get("shop:users:1")).isNull();
        sink().put(users.upsert(2, 1, "new"));
        assertThat(redis.get("shop:users:1")).contains("new");
    }

    @Test
    void templatesAndTheDatabaseChooseWhereRowsGo() {
        sink(
                        "connection.url",
                        server.url() + "/3",
                        "key.format",
                        "app:${topic}:${key}",
                        "key.format.shop.users",
                        "u:${id}, user:${id}")
                .put(
                        users.upsert(1, 1, "a"),
                        new Events("shop", "items").key("id", "int").upsert(1, 2));

        redis.select(3);
        assertThat(redis.keys("[^_]*")).containsExactlyInAnyOrder("u:1", "user:1", "app:cdc-rows.shop.items:2");
    }

    @Test
    void aTemplateThatIsNotThePrimaryKeyIsRefused() {
        Sink sink = sink("key.format.shop.users", "user:${email}");

        sink.put(users.upsert(1, 1, "secret"));

        assertThat(redis.dbSize()).isZero();
        assertThat(sink.reasons).singleElement().asString().contains("[id]", "key.format.shop.users");
    }

    @Test
    void someoneElsesKeyIsLeftAloneAndReported() {
        redis.hset("shop:users:987654", "theirs", "1");
        Sink sink = sink();

        sink.put(users.upsert(1, 1, "a"), users.upsert(1, 987654, "b"), users.upsert(1, 3, "c"));

        assertThat(redis.hget("shop:users:987654", "theirs")).isEqualTo("1");
        assertThat(redis.mget("shop:users:1", "shop:users:3")).doesNotContainNull();
        assertThat(sink.reasons)
                .singleElement()
                .asString()
                .contains("shop.users", "Delete that key")
                .doesNotContain("987654");
    }

    @Test
    void aFullServerIsAnOutageAndNotABadRow() {
        Sink sink = sink("retry.backoff.ms", "100");
        redis.configSet("maxmemory", "1");
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> sink.put(users.upsert(1, 1, "a")))
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("OOM");
        }
        assertThat(sink.metric("backoff-ms")).isEqualTo(200);

        redis.configSet("maxmemory", "0");
        sink.put(users.upsert(1, 1, "a"));

        assertThat(redis.get("shop:users:1")).isNotNull();
        assertThat(sink.rejected).isEmpty();
        assertThat(List.of(sink.metric("retries-total"), sink.metric("backoff-ms")))
                .containsExactly(2.0, 0.0);
    }

    @Test
    void aPrimaryThatBecomesAReplicaIsLeftForTheNextServer(@TempDir Path folder) {
        try (RedisServer next = new RedisServer(folder)) {
            Sink sink = sink("connection.url", server.url() + "," + next.url());
            sink.put(users.upsert(1, 1, "before"));

            redis.replicaof("127.0.0.1", next.port);
            sink.deliver(List.of(users.upsert(2, 1, "after")));

            assertThat(next.values("shop:*")).singleElement().asString().contains("after");
        }
    }

    @Test
    void lagIsTheAgeOfTheOldestVersionInTheLastBatch() {
        long hourAgo = Instant.now().minusSeconds(3600).toEpochMilli() * 1000;
        Sink sink = sink();

        sink.put(users.upsert(hourAgo, 1, "a"), users.upsert(hourAgo + 1_800_000_000L, 2, "b"));

        assertThat(sink.metric("lag-ms")).isBetween(3_600_000.0, 7_200_000.0);
    }

    /** Without a pipeline, the server would have to read once for each row. */
    @Test
    void aBatchIsPipelined() {
        redis.configResetStat();

        sink().put(IntStream.range(0, 1000)
                .mapToObj(id -> users.upsert(1, id, "a"))
                .toList());

        String reads = redis.info("stats").replaceFirst("(?s).*total_reads_processed:(\\d+).*", "$1");
        assertThat(Integer.parseInt(reads)).isLessThan(500);
        assertThat(redis.dbSize()).isEqualTo(2000);
    }

    @Test
    void aRowThatIsNeverSelectedLeavesNoTraceOfItsKeyUnlessItHidesASelectedVersion() {
        Events users = new Events("ks", "users").key("email", "text");

        sink().put(
                        Events.deselected(users.tombstone(2, "never")),
                        users.upsert(1, "once"),
                        Events.deselected(users.tombstone(2, "once")));
        sink().put(users.upsert(1, "once"));

        assertThat(redis.keys("*"))
                .singleElement()
                .asString()
                .startsWith(Mirror.VERSION_KEYS)
                .endsWith(":once");
    }
}
