package io.tailrace.sink.redis;

import io.tailrace.sink.contract.ReleasedFormContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The sample has a line for each key: its name, a tab and its value. */
class ReleasedFormIT extends ReleasedFormContract {
    private static RedisServer server;
    private static Jedis redis;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new RedisServer(folder);
        redis = server.client();
    }

    @AfterAll
    static void stop() {
        redis.close();
        server.close();
    }

    @Override
    protected SinkTask newTask() {
        return new RedisSinkTask();
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("connection.url", server.url(), "mode", "mirror");
    }

    @Override
    protected String dump() {
        return redis.keys("*").stream()
                .sorted()
                .map(key -> key + "\t" + redis.get(key) + "\n")
                .collect(Collectors.joining());
    }

    @Override
    protected void clear() {
        redis.flushAll();
    }

    @Override
    protected void restore(String dump) {
        dump.lines().forEach(line -> redis.mset(line.split("\t", 2)));
    }

    @Override
    protected List<String> read() {
        return server.values("released:t:*");
    }

    @Override
    protected void markAsNewer() {
        redis.keys("__tailrace:1:*").forEach(key -> redis.set(key, "format 2"));
    }
}
