package io.tailrace.sink.redis;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** An empty server for each test. */
public abstract class RedisTestBase {
    public final Events users = new Events("shop", "users").key("id", "int").column("email", "text");

    public RedisServer server;
    public Jedis redis;

    private final List<Sink> sinks = new ArrayList<>();

    @BeforeEach
    void startServer(@TempDir Path folder) {
        server = new RedisServer(folder);
        redis = server.client();
    }

    @AfterEach
    void stopServer() {
        sinks.forEach(Sink::close);
        redis.close();
        server.close();
    }

    /** A task with a dead letter queue. */
    public Sink sink(String... overrides) {
        Map<String, String> settings = new HashMap<>(Map.of("connection.url", server.url()));
        for (int i = 0; i < overrides.length; i += 2) {
            settings.put(overrides[i], overrides[i + 1]);
        }
        sinks.add(new Sink(new RedisSinkTask(), settings, true));
        return sinks.get(sinks.size() - 1);
    }
}
