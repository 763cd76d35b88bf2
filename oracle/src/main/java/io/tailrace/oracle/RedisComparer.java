package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import redis.clients.jedis.JedisPooled;
import redis.clients.jedis.exceptions.JedisException;

final class RedisComparer extends SinkComparer {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final URI url;

    RedisComparer(String url) {
        super("Redis");
        this.url = URI.create(url);
    }

    @Override
    String place(TableContents.Name table) {
        return table.keyspace() + ":" + table.table() + ":*";
    }

    @Override
    List<JsonNode> rows(String pattern) {
        try (JedisPooled redis = new JedisPooled(url, TIMEOUT_MILLIS)) {
            // A set, because a scan may return a key twice.
            String[] keys = redis.scanIteration(10_000, pattern)
                    .collect(new HashSet<>())
                    .toArray(String[]::new);
            List<String> values = keys.length == 0 ? List.of() : redis.mget(keys);
            return values.stream().filter(Objects::nonNull).map(SinkJson::parse).toList();
        } catch (JedisException e) {
            throw unreadable(pattern, e);
        }
    }
}
