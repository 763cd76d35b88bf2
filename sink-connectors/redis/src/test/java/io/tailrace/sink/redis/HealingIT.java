package io.tailrace.sink.redis;

import io.tailrace.sink.contract.HealingContract;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Healing on one server and on a cluster, by a user with no more rights than the manual lists. */
class HealingIT {
    private static final String RIGHTS =
            "on >secret ~__tailrace:* ~healing* +eval +get +type +mset +msetnx +set +del +scan +asking +select";
    private static final Duration NOTICE = Duration.ofSeconds(30);

    private static RedisServer single;
    private static Cluster cluster;

    @BeforeAll
    static void start(@TempDir Path folder) {
        single = new RedisServer(folder, ("--user sink " + RIGHTS).split(" "));
        cluster = new Cluster(folder, ("--user sink " + RIGHTS + " +cluster|slots +info").split(" "));
    }

    @AfterAll
    static void stop() {
        single.close();
        cluster.close();
    }

    @Nested
    class OneServer extends On {
        OneServer() {
            super(List.of(single));
        }

        @Test
        void aServerThatComesBackFromAnOlderFileIsBroughtUpToDate() throws Exception {
            rollBack(single);

            assertSettlesEqual();
        }
    }

    @Nested
    class ThreeNodes extends On {
        ThreeNodes() {
            super(cluster.nodes);
        }

        @ParameterizedTest
        @ValueSource(ints = {0, 1, 2})
        void oneNodeThatIsEmptiedIsFilledAgain(int node) throws Exception {
            cluster.nodes.get(node).call(Jedis::flushAll);
            sink.runFor(NOTICE);

            assertSettlesEqual();
        }

        @ParameterizedTest
        @ValueSource(ints = {0, 2})
        void oneNodeThatComesBackFromAnOlderFileIsBroughtUpToDate(int node) throws Exception {
            rollBack(cluster.nodes.get(node));

            assertSettlesEqual();
        }
    }

    abstract static class On extends HealingContract {
        private final List<RedisServer> nodes;

        On(List<RedisServer> nodes) {
            this.nodes = nodes;
        }

        /** While the sink is stopped, so that no broken connection tells it. */
        void rollBack(RedisServer node) throws Exception {
            Map<Path, byte[]> older = node.backUp();
            IntStream.range(0, 30).forEach(p -> upsert(p, "second"));
            IntStream.range(30, 60).forEach(this::delete);
            assertSettlesEqual();
            sink.close();
            node.restore(older);
            cluster.awaitReady();
            sink = start(Map.of());
            sink.runFor(NOTICE);
        }

        @Override
        protected SinkTask newTask() {
            return new RedisSinkTask();
        }

        @Override
        protected int port() {
            return nodes.get(0).port;
        }

        @Override
        protected Map<String, String> settings(int port) {
            return new HashMap<>(Map.of(
                    "connection.url", "redis://127.0.0.1:" + port,
                    "connection.user", "sink",
                    "connection.password", "secret"));
        }

        @Override
        protected List<String> read() {
            return nodes.stream()
                    .flatMap(node -> node.values(keyspace + ":t:*").stream())
                    .toList();
        }

        @Override
        protected void wipe() {
            nodes.forEach(node -> node.call(Jedis::flushAll));
        }

        @Override
        protected AutoCloseable block() {
            allow("~" + keyspace + ":u:*");
            return () -> allow("~healing*");
        }

        private void allow(String keys) {
            nodes.forEach(node -> node.call(redis -> redis.aclSetUser("sink", "resetkeys", "~__tailrace:*", keys)));
        }
    }
}
