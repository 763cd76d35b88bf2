package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetStore.Row;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.redis.client.RedisSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoreIT extends RedisTestBase {
    @Test
    void aTableHasRowsOnlyIfASweepWouldFindOne() {
        redis.mset(IntStream.range(0, 100_000).mapToObj(i -> "other:" + i).toArray(String[]::new));
        sink().put(users.tombstone(1, 1));
        try (TargetStore store = new RedisStore(new RedisSettings(Map.of("connection.url", server.url())))) {
            String place = store.placeOf(new SinkEventReader().read(users.tombstone(1, 1)));
            assertThat(store.mayHoldRows(place)).isFalse();

            sink().put(users.upsert(2, 1, "a"));
            assertThat(store.mayHoldRows(place)).isTrue();
        }
    }

    @Test
    void aSweepSeesOnlyTheRowsThatASinkWroteForTheTable() {
        sink().put(users.upsert(5, 1, "a"), users.upsert(6, 2, "b"), users.tombstone(7, 3));
        sink().put(new Events("shop", "users2").key("id", "int").upsert(1, 1));
        sink("key.format", "${keyspace}:${table}:v2:${key}").put(users.upsert(5, 1, "a"));
        redis.set("shop:users:9", "the application's");
        List<Row> rows = new ArrayList<>();

        try (TargetStore store = new RedisStore(new RedisSettings(Map.of("connection.url", server.url())))) {
            String place = store.placeOf(new SinkEventReader().read(users.tombstone(1, 1)));
            store.scan(place, rows::addAll);
            assertThat(rows).containsExactlyInAnyOrder(new Row("shop:users:1", 5), new Row("shop:users:2", 6));

            sink().put(users.upsert(8, 2, "changed since"));
            store.remove(place, rows);
        }

        assertThat(redis.keys("shop:users:?")).containsExactlyInAnyOrder("shop:users:2", "shop:users:9");
    }
}
