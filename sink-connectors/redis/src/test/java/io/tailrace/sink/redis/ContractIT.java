package io.tailrace.sink.redis;

import io.tailrace.sink.contract.SinkContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The contract, on one server and on a cluster. */
class ContractIT {
    private static RedisServer single;
    private static Cluster cluster;

    @BeforeAll
    static void start(@TempDir Path folder) {
        single = new RedisServer(folder);
        cluster = new Cluster(folder);
    }

    @AfterAll
    static void stop() {
        single.close();
        cluster.close();
    }

    @Nested
    class OneServer extends On {
        OneServer() {
            super(List.of(single), () -> {});
        }
    }

    @Nested
    class ThreeNodes extends On {
        ThreeNodes() {
            super(cluster.nodes, cluster::awaitReady);
        }
    }

    abstract static class On extends SinkContract {
        private final List<RedisServer> nodes;
        private final Runnable awaitReady;

        On(List<RedisServer> nodes, Runnable awaitReady) {
            this.nodes = nodes;
            this.awaitReady = awaitReady;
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
            return Map.of("connection.url", "redis://127.0.0.1:" + port);
        }

        @Override
        protected List<String> read() {
            return nodes.stream()
                    .flatMap(node -> node.values(keyspace + ":t:*").stream())
                    .toList();
        }

        @Override
        protected void restartTarget() {
            nodes.get(0).close();
            nodes.get(0).start();
            awaitReady.run();
        }
    }
}
