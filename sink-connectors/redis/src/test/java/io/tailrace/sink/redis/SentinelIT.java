package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Example;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.params.ClientKillParams;

/** Three real sentinels, a primary, and a replica that they promote while it lacks writes that the sink has committed. */
@Tag("long")
class SentinelIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Broker broker = new Broker();
    private final Events events = new Events("shop", "t").key("k", "int").column("v", "text");
    private final List<RedisServer> sentinels = new ArrayList<>();
    private final Map<String, String> settings = new HashMap<>();
    private long version = 1_800_000_000_000_000L;
    private RedisServer primary;
    private RedisServer replica;

    @BeforeEach
    void startServers(@TempDir Path folder) throws IOException {
        primary = new RedisServer(folder, "--user copier on >copy +@all --repl-diskless-sync-delay 0".split(" "));
        replica = new RedisServer(
                folder, ("--masteruser copier --masterauth copy --replicaof 127.0.0.1 " + primary.port).split(" "));
        await().atMost(PATIENCE)
                .until(() -> replica.call(client -> client.info()).contains("master_link_status:up"));
        for (int i = 0; i < 3; i++) {
            sentinels.add(RedisServer.sentinel(folder, """
                    sentinel monitor main 127.0.0.1 %d 2
                    sentinel down-after-milliseconds main 3000
                    sentinel failover-timeout main 5000
                    user finder on >find +sentinel
                    """.formatted(primary.port)));
        }
        await().atMost(PATIENCE)
                .until(() -> sentinels.stream()
                        .allMatch(each -> each.call(client -> client.info()).contains("slaves=1,sentinels=3")));
        // The first is down.
        String hosts = sentinels.stream()
                .map(each -> ",127.0.0.1:" + each.port)
                .collect(Collectors.joining("", "127.0.0.1:" + RedisServer.freePort(), ""));
        settings.putAll(new RedisSinkConnector().connection("redis-sentinel://" + hosts + "/0#main"));
        settings.putAll(Map.of("name", "cache", "sentinel.user", "finder", "sentinel.password", "find"));
        broker.create("cdc-rows.shop.t", 3);
        broker.publishWatermarks();
    }

    @AfterEach
    void stopServers() {
        sentinels.forEach(RedisServer::close);
        primary.close();
        replica.close();
    }

    @Test
    void theSinkWritesAgainWhatThePromotedReplicaLacks() {
        try (Connector sink = new Connector(broker, RedisSinkTask::new, settings)) {
            leaveTheReplicaBehind(sink);

            primary.close();

            assertHeals(sink);
        }
    }

    /** The sentinels may not demote the old primary, so it goes on taking writes and breaks no connection. */
    @Test
    void theSinkLeavesAnOldPrimaryThatStillAnswers() {
        try (Connector sink = new Connector(broker, RedisSinkTask::new, settings)) {
            leaveTheReplicaBehind(sink);

            primary.call(client -> client.aclSetUser("default", "-replicaof", "-slaveof"));
            sentinels.get(0).call(client -> client.sentinelFailover("main"));

            assertHeals(sink);
            assertThat(primary.<String>call(client -> client.info())).contains("role:master");
        }
    }

    @Test
    void writesGoOnWhileEverySentinelIsDown() {
        try (Connector sink = new Connector(broker, RedisSinkTask::new, settings)) {
            write(0, 90, "first");
            sink.settle();
            sentinels.forEach(RedisServer::close);

            primary.call(client -> client.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
            write(0, 90, "second");

            sink.runUntil(() -> assertThat(counts(primary)).isEqualTo(Map.of("second", 90L)));
        }
    }

    @Test
    void validationNamesWhatIsWrong() {
        String url = settings.get("connection.url");

        assertThat(problems("connection.url", url)).isEmpty();
        assertThat(problems("connection.url", url.replace("#", "?sentinelMasterId=")))
                .isEmpty();
        assertThat(problems("connection.url", url + "2"))
                .singleElement()
                .asString()
                .contains("knows no main2");
        assertThat(problems("connection.url", url.replace("#main", "")).toString())
                .contains("#name");
        assertThat(problems("sentinel.password", "mistyped"))
                .singleElement()
                .asString()
                .contains("Check sentinel.user")
                .doesNotContain("mistyped");
    }

    private List<String> problems(String name, String value) {
        return new Example("redis-mirror.json").with(settings).with(name, value).problems(new RedisSinkConnector());
    }

    private void leaveTheReplicaBehind(Connector sink) {
        write(0, 90, "first");
        sink.settle();
        sink.runFor(Duration.ofSeconds(5));
        await().until(() -> counts(replica).equals(Map.of("first", 90L)));
        primary.call(client -> client.aclDelUser("copier"));

        write(0, 30, "second");
        IntStream.range(30, 50).forEach(k -> broker.append(events.tombstone(version++, k)));
        sink.settle();

        assertThat(counts(primary)).isEqualTo(Map.of("first", 40L, "second", 30L));
        assertThat(counts(replica)).isEqualTo(Map.of("first", 90L));
    }

    /** The first watermark after the failover must find every row. */
    private void assertHeals(Connector sink) {
        Instant failedAt = Instant.ofEpochMilli(broker.millis());
        sink.runUntil(() -> assertThat(
                        Instant.parse(replica.call(client -> client.get("__tailrace:watermarks:1:cache:shop.t"))))
                .isAfter(failedAt));

        assertThat(counts(replica)).isEqualTo(Map.of("first", 40L, "second", 30L));
        write(1, 2, "third");
        sink.settle();
        try (RedisReader reader = new RedisReader(settings)) {
            assertThat(reader.compare(List.of(new SinkEventReader().read(events.upsert(version, 1, "third")))))
                    .containsExactly(RowComparison.at("shop:t:1", List.of()));
        }
    }

    private void write(int from, int to, String value) {
        IntStream.range(from, to).forEach(k -> broker.append(events.upsert(version++, k, value)));
    }

    /** How many rows have each value. */
    private static Map<String, Long> counts(RedisServer server) {
        return server.values("shop:t:*").stream()
                .collect(Collectors.groupingBy(
                        row -> row.replaceFirst(".*\"v\":\"(\\w+)\".*", "$1"), Collectors.counting()));
    }
}
