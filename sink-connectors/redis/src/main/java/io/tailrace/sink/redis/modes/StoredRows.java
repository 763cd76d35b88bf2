package io.tailrace.sink.redis.modes;

import io.tailrace.sink.common.spi.TargetStore.Row;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.KeyScan;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.keys.KeyPattern;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;

/** Finds a mirror's rows by their versions, which only a sink writes, and so never takes an application's key for one. */
public final class StoredRows {
    /** Looking further to spare a first fill its sweep would cost as much as the sweep. */
    private static final int PAGES_TO_GLANCE_AT = 10;

    private static final String VERSION = """
            if redis.call('TYPE', KEYS[1]).ok ~= 'string' then return false end
            return (redis.call('GET', KEYS[2]) or ''):match('^%d+') or false
            """;
    private static final String REMOVE = """
            local held = redis.call('GET', KEYS[2])
            if not held or held:match('^%d+') ~= ARGV[1] or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return 0 end
            redis.call('SET', KEYS[2], held, 'PX', ARGV[2])
            return redis.call('DEL', KEYS[1])
            """;

    private final RedisClient nodes;
    private final String keepMillis;

    public StoredRows(RedisClient nodes, Duration deleteRetention) {
        this.nodes = nodes;
        keepMillis = Long.toString(Math.max(1, deleteRetention.toMillis()));
    }

    public boolean mayExist(List<KeyPattern> patterns) {
        List<String> found = new ArrayList<>();
        return !list(
                        patterns,
                        PAGES_TO_GLANCE_AT,
                        keys -> keys.stream().limit(1).forEach(found::add))
                || !found.isEmpty();
    }

    public void scan(List<KeyPattern> patterns, Consumer<List<Row>> pages) {
        list(patterns, Integer.MAX_VALUE, keys -> {
            List<@Nullable Object> versions =
                    nodes.ask(keys.stream().map(key -> script(VERSION, key)).toList());
            List<Row> rows = new ArrayList<>();
            for (int i = 0; i < keys.size(); i++) {
                if (versions.get(i) instanceof byte[] digits) {
                    rows.add(new Row(keys.get(i), Long.parseLong(KeyScan.text(digits))));
                }
            }
            pages.accept(rows);
        });
    }

    public void remove(List<Row> rows) {
        nodes.ask(rows.stream()
                .map(row -> script(REMOVE, row.address(), Long.toString(row.version()), keepMillis))
                .toList());
    }

    private boolean list(List<KeyPattern> patterns, int maxPages, Consumer<List<String>> pages) {
        boolean isWhole = true;
        for (Connection node : nodes.primaries()) {
            for (KeyPattern pattern : patterns) {
                isWhole &= KeyScan.over(
                        node,
                        Mirror.VERSION_KEYS + "{*}:" + pattern.glob(),
                        maxPages,
                        keys -> pages.accept(keys.stream()
                                .map(key -> key.substring(key.indexOf("}:") + 2))
                                .filter(pattern::matches)
                                .toList()));
            }
        }
        return isWhole;
    }

    private static Command script(String script, String key, String... arguments) {
        int slot = Command.slotOf(key);
        List<String> all = new ArrayList<>(List.of(script, "2", key, Mirror.versionKey(slot, key)));
        all.addAll(List.of(arguments));
        return new Command(slot, Protocol.Command.EVAL, all);
    }
}
