package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.HealingContract;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

@ParameterizedClass
@EnumSource(Deployment.class)
class HealingIT extends HealingContract {
    private static final Duration NOTICE = Duration.ofSeconds(30);

    @Parameter
    Deployment redis;

    @Test
    void anyNodeThatIsEmptiedIsFilledAgain() throws Exception {
        for (RedisServer node : redis.nodes()) {
            node.call(Jedis::flushAll);
            sink.runFor(NOTICE);

            assertSettlesEqual();
        }
    }

    /** While the sink is stopped, so that no broken connection tells it. */
    @Test
    void anyNodeThatComesBackFromAnOlderFileIsBroughtUpToDate() throws Exception {
        for (RedisServer node : redis.nodes()) {
            IntStream.range(0, 60).forEach(p -> upsert(p, "first"));
            assertSettlesEqual();
            Map<Path, byte[]> older = node.backUp();
            IntStream.range(0, 30).forEach(p -> upsert(p, "second"));
            IntStream.range(30, 60).forEach(this::delete);
            assertSettlesEqual();

            sink.close();
            node.restore(older);
            redis.awaitReady();
            sink = start(Map.of());
            sink.runFor(NOTICE);

            assertSettlesEqual();
        }
    }

    @Test
    void aNewTableAmongManyKeysNeedsNoReplay() {
        String[] others = IntStream.range(0, 100_000).mapToObj(i -> "{b}" + i).toArray(String[]::new);
        // That tag is in a slot of a cluster's first node.
        redis.nodes().get(0).call(client -> client.mset(others));
        String added = "cdc-rows." + keyspace + ".u";
        broker.create(added, 1);
        sink.rebalance();
        sink.settle();

        broker.append(new Events(keyspace, "u").key("id", "int").upsert(1, 1));

        for (int turn = 0; turn < 20; turn++) {
            sink.turn();
            assertThat(sink.note(added).replaying()).isEmpty();
        }
        assertThat(sink.hasCommitted(added)).isTrue();
        redis.nodes().get(0).call(client -> client.del(others));
    }

    @Test
    void aCachesWatermarkComesAfterTheKeysOfEarlierWritesHaveGone() throws Exception {
        sink.close();
        sink = start(Map.of("mode", "invalidate"));
        sink.settle();
        assertThat(read()).hasSize(90);
        long written = broker.millis();

        IntStream.range(0, 90).forEach(p -> upsert(p, "second"));

        // A mirror's user may not unlink.
        sink.runFor(Duration.ofSeconds(5));
        assertThat(watermark()).isBetween(1L, written);
        redis.nodes().forEach(node -> node.call(client -> client.aclSetUser("sink", "+unlink")));
        try {
            sink.runUntil(() -> assertThat(watermark()).isGreaterThan(written));
        } finally {
            redis.nodes().forEach(node -> node.call(client -> client.aclSetUser("sink", "-unlink")));
        }
        assertThat(read()).isEmpty();
    }

    @Override
    protected SinkTask newTask() {
        return new RedisSinkTask();
    }

    @Override
    protected List<String> read() {
        return redis.rows(keyspace);
    }

    @Override
    protected int port() {
        return redis.port();
    }

    @Override
    protected Map<String, String> settings(int port) {
        return Deployment.settings(port);
    }

    @Override
    protected void wipe() {
        redis.nodes().forEach(node -> node.call(Jedis::flushAll));
    }

    @Override
    protected AutoCloseable block() {
        allow("~" + keyspace + ":u:*");
        return () -> allow(Deployment.KEYS);
    }

    private void allow(String keys) {
        String[] rules = ("resetkeys ~__tailrace:* " + keys).split(" ");
        redis.nodes().forEach(node -> node.call(client -> client.aclSetUser("sink", rules)));
    }

    @Override
    protected String readWatermark() {
        String key = "__tailrace:watermarks:1:" + keyspace + ":" + keyspace + ".t";
        return redis.nodes().stream()
                .filter(node -> !node.call(client -> client.keys(key)).isEmpty())
                .map(node -> node.call(client -> client.get(key)))
                .findAny()
                .orElse(null);
    }
}
