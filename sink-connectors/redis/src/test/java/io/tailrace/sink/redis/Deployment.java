package io.tailrace.sink.redis;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The servers that the contracts share, with a user who has only the ACL that the manual lists. They end with the JVM. */
enum Deployment {
    ONE_SERVER,
    CLUSTER;

    static final String KEYS = "~contract* ~healing* ~erasure*";

    private static final String USER = "--user sink on >secret ~__tailrace:* " + KEYS
            + " +eval +get +type +mset +msetnx +set +del +scan +asking +select";
    private static final Path FOLDER =
            Path.of("target", "deployments", UUID.randomUUID().toString()).toAbsolutePath();
    private static final RedisServer SERVER = new RedisServer(FOLDER, USER.split(" "));
    private static final Cluster NODES = new Cluster(FOLDER, (USER + " +cluster|slots +info").split(" "));

    List<RedisServer> nodes() {
        return this == CLUSTER ? NODES.nodes : List.of(SERVER);
    }

    int port() {
        return nodes().get(0).port;
    }

    static Map<String, String> settings(int port) {
        return Map.of(
                "connection.url",
                "redis://127.0.0.1:" + port,
                "connection.user",
                "sink",
                "connection.password",
                "secret");
    }

    /** Those of the keyspace's table {@code t}. */
    List<String> rows(String keyspace) {
        return nodes().stream()
                .flatMap(node -> node.values(keyspace + ":t:*").stream())
                .toList();
    }

    void awaitReady() {
        if (this == CLUSTER) {
            NODES.awaitReady();
        }
    }
}
