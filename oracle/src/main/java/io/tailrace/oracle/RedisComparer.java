package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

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
        // By key, because a scan may return one twice.
        Map<String, JsonNode> rows = new HashMap<>();
        try (Jedis redis = new Jedis(url, TIMEOUT_MILLIS)) {
            String cursor = ScanParams.SCAN_POINTER_START;
            do {
                ScanResult<String> page =
                        redis.scan(cursor, new ScanParams().match(pattern).count(10_000));
                List<String> keys = page.getResult();
                List<String> values = keys.isEmpty() ? List.of() : redis.mget(keys.toArray(String[]::new));
                for (int i = 0; i < keys.size(); i++) {
                    if (values.get(i) != null) {
                        rows.put(keys.get(i), SinkJson.parse(values.get(i)));
                    }
                }
                cursor = page.getCursor();
            } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        } catch (JedisException e) {
            throw unreadable(pattern, e);
        }
        return List.copyOf(rows.values());
    }
}
