package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.args.ClusterFailoverOption;

class ClusterIT {
    private static Cluster cluster;
    private static JedisCluster reader;

    private final Events events = new Events("ks", "t").key("k", "text").column("v", "text");

    @BeforeAll
    static void start(@TempDir Path folder) {
        cluster = new Cluster(folder);
        reader = new JedisCluster(new HostAndPort("127.0.0.1", cluster.nodes.get(0).port));
    }

    @AfterAll
    static void stop() {
        reader.close();
        cluster.close();
    }

    @BeforeEach
    void empty() {
        cluster.nodes.forEach(node -> node.call(Jedis::flushAll));
    }

    @ParameterizedTest
    @ValueSource(strings = {"t:${k}", "t:{${k}}", "t:{}:${k}", "t}:${k}:{", "{t}:${k}"})
    void aRowAndItsVersionShareASlotWhateverBracesTheKeyHas(String format) {
        List<String> keys = List.of("", "{", "}", "{}", "{a}", "}a{", "é", "plain");
        try (Sink sink = sink(Map.of("key.format.ks.t", format))) {
            sink.put(keys.stream().map(key -> events.upsert(2, key, "new")).toList());
            sink.put(keys.stream().map(key -> events.upsert(1, key, "old")).toList());
        }

        assertThat(cluster.nodes.stream().flatMap(node -> node.values("[^_]*").stream()))
                .hasSameSizeAs(keys)
                .allMatch(row -> row.contains("new"));
    }

    @Test
    void theReaderFindsEachTemplatesKeysOnEveryNode() {
        Map<String, String> settings =
                Map.of("connection.url", cluster.nodes.get(0).url(), "key.format.ks.t", "a[1]:${k},b:{${k}}");
        List<SinkRecord> records = IntStream.range(0, 50)
                .mapToObj(i -> events.upsert(1, "%3A:{" + i, "v"))
                .toList();
        List<SinkEvent> rows = records.stream().map(new SinkEventReader()::read).toList();
        try (Sink sink = sink(settings)) {
            sink.put(records);
        }
        reader.del("a[1]:%253A%3A%7B0");
        reader.set("b:{%253A%3A%7B1}", "not JSON");
        reader.set("a[1]:another:application's", "x");

        try (RedisReader mirror = new RedisReader(settings)) {
            List<RowComparison> held = mirror.compare(rows);
            List<String> listed = new ArrayList<>();
            mirror.scan(rows.get(0), listed::addAll);

            assertThat(held.get(0).isWhole()).isFalse();
            assertThat(held.get(1).differing()).containsExactly("k", "v");
            assertThat(held.subList(2, 50))
                    .allMatch(each -> each.isWhole() && each.differing().isEmpty());
            assertThat(listed)
                    .hasSize(99)
                    .hasSameElementsAs(held.stream()
                            .flatMap(each -> each.addresses().stream())
                            .toList());
            assertThat(held.get(7).addresses())
                    .allSatisfy(
                            key -> assertThat(mirror.keyAt(rows.get(0), key)).contains(List.of("%3A:{7")));
        }
    }

    @Test
    void keysAreClearedOnEveryNode() {
        IntStream.range(0, 50).forEach(i -> {
            reader.set("v:" + i, "cached");
            reader.set("page:" + i, "cached");
            reader.sadd("pages:" + i % 7, "page:" + i);
        });
        assertThat(cluster.nodes).allMatch(node -> node.call(Jedis::dbSize) > 0);

        try (Sink sink = sink(Map.of("mode", "invalidate", "key.format.ks.t", "v:${v},members(pages:${v})"))) {
            sink.put(IntStream.range(0, 50)
                    .mapToObj(i -> events.upsert(1, "k" + i, "" + i))
                    .toList());
        }

        assertThat(cluster.nodes).allMatch(node -> node.call(Jedis::dbSize) == 0);
    }

    @Test
    void aSlotIsFollowedWhileItMovesAndAfter() {
        try (Sink sink = sink(Map.of());
                Jedis from = cluster.nodes.get(0).client();
                Jedis to = cluster.nodes.get(2).client()) {
            String id = IntStream.range(0, 100)
                    .mapToObj(String::valueOf)
                    .filter(each -> from.clusterKeySlot("ks:t:" + each) < Cluster.firstSlot(1))
                    .findFirst()
                    .orElseThrow();
            String key = "ks:t:" + id;
            int slot = (int) from.clusterKeySlot(key);
            int port = cluster.nodes.get(2).port;
            sink.put(events.upsert(1, id, "at first"));
            to.clusterSetSlotImporting(slot, from.clusterMyId());
            from.clusterSetSlotMigrating(slot, to.clusterMyId());

            from.migrate("127.0.0.1", port, key, 0, 30_000);
            assertThatThrownBy(() -> sink.put(events.upsert(2, id, "half way")))
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("TRYAGAIN");

            from.migrate("127.0.0.1", port, from.clusterGetKeysInSlot(slot, 1).get(0), 0, 30_000);
            sink.put(events.upsert(2, id, "asked"));
            assertThat(reader.get(key)).contains("asked");

            to.clusterSetSlotNode(slot, to.clusterMyId());
            from.clusterSetSlotNode(slot, to.clusterMyId());
            sink.put(events.upsert(4, id, "moved"));
            sink.put(events.upsert(3, id, "stale"));
            assertThat(to.get(key)).contains("moved");
        }
    }

    @Test
    void aSeedThatIsDownIsPassedOver(@TempDir Path spare) {
        String urls;
        try (RedisServer gone = new RedisServer(spare)) {
            urls = gone.url() + ", " + cluster.nodes.get(1).url();
        }
        try (Sink sink = sink(Map.of("connection.url", urls))) {
            sink.deliver(List.of(events.upsert(1, "a", "landed")));
            assertThat(sink.pauses).hasSize(1);
        }

        assertThat(reader.get("ks:t:a")).contains("landed");
    }

    @Test
    void aReplicaThatTakesOverIsFoundThoughTheOnlySeedIsGone(@TempDir Path folder) {
        try (Cluster own = new Cluster(folder);
                Sink sink = sink(Map.of("connection.url", own.nodes.get(0).url()))) {
            RedisServer replica = own.addReplicaOf(own.nodes.get(0));
            sink.deliver(IntStream.range(0, 50)
                    .mapToObj(i -> events.upsert(1, "k" + i, "before"))
                    .toList());

            own.nodes.remove(0).close();
            replica.call(client -> client.clusterFailover(ClusterFailoverOption.TAKEOVER));
            sink.deliver(IntStream.range(0, 50)
                    .mapToObj(i -> events.upsert(2, "k" + i, "after"))
                    .toList());

            assertThat(own.nodes.stream().flatMap(node -> node.values("ks:*").stream()))
                    .hasSize(50)
                    .allMatch(row -> row.contains("after"));
        }
    }

    private static Sink sink(Map<String, String> more) {
        Map<String, String> settings =
                new HashMap<>(Map.of("connection.url", cluster.nodes.get(0).url()));
        settings.putAll(more);
        return new Sink(new RedisSinkTask(), settings, false);
    }
}
