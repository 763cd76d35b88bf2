package io.tailrace.sink.redis;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Three real masters, each with a third of the slots. */
final class Cluster implements AutoCloseable {
    final List<RedisServer> nodes = new ArrayList<>();

    private final Path folder;
    private final String[] options;

    Cluster(Path folder, String... options) {
        this.folder = folder;
        this.options = Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(options))
                .toArray(String[]::new);
        for (int i = 0; i < 3; i++) {
            try (Jedis client = addNode().client()) {
                client.clusterAddSlots(
                        IntStream.range(firstSlot(i), firstSlot(i + 1)).toArray());
            }
        }
        awaitReady();
    }

    RedisServer addReplicaOf(RedisServer master) {
        RedisServer replica = addNode();
        awaitReady();
        String id = replica.call(Jedis::clusterMyId);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> nodes.stream()
                        .allMatch(node -> node.call(Jedis::clusterNodes).contains(id)));
        replica.call(client -> client.clusterReplicate(master.call(Jedis::clusterMyId)));
        return replica;
    }

    private RedisServer addNode() {
        RedisServer node = new RedisServer(folder, options);
        node.call(client -> client.clusterSetConfigEpoch(nodes.size() + 1));
        for (RedisServer other : nodes) {
            other.call(client -> client.clusterMeet("127.0.0.1", node.port));
        }
        nodes.add(node);
        return node;
    }

    static int firstSlot(int node) {
        return node * Protocol.CLUSTER_HASHSLOTS / 3;
    }

    void awaitReady() {
        await().atMost(Duration.ofSeconds(60))
                .until(() -> nodes.stream()
                        .allMatch(node -> node.call(Jedis::clusterInfo).contains("cluster_state:ok")));
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }
}
