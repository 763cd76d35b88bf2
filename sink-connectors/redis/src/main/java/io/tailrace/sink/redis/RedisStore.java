package io.tailrace.sink.redis;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.KeyScan;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisFailure;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyFormats;
import io.tailrace.sink.redis.keys.KeyPattern;
import io.tailrace.sink.redis.modes.DatasetFingerprint;
import io.tailrace.sink.redis.modes.Mirror;
import io.tailrace.sink.redis.modes.StoredRows;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;

/** What healing needs of a mirror. A place is the patterns of a table's keys, and a row's addresses are its keys. */
final class RedisStore implements TargetStore {
    /** The number is their format. */
    private static final String RECORDS = "__tailrace:records:1:";

    /** A value comes after an equals sign, so that an empty one differs from none. */
    private static final String REPLACE = """
            local held = redis.call('GET', KEYS[1])
            if (held and '=' .. held or '') ~= ARGV[1] then return 0 end
            if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2]:sub(2)) end
            return 1
            """;

    private final RedisSettings settings;
    private final KeyFormats formats;
    private final Mirror mirror;
    private final RedisClient nodes;
    private final StoredRows rows;

    RedisStore(RedisSettings settings) {
        this.settings = settings;
        formats = new KeyFormats(settings);
        mirror = new Mirror(formats, settings.deleteRetention());
        nodes = new RedisClient(settings);
        rows = new StoredRows(nodes, settings.deleteRetention());
    }

    /** Throws {@link JedisException} if the user lacks a right that healing needs. */
    static void probe(RedisClient nodes) {
        nodes.ask(List.of(Command.get(RECORDS)));
        nodes.primaries().forEach(node -> KeyScan.over(node, RECORDS, 1, keys -> {}));
        if (nodes.isCluster()) {
            DatasetFingerprint.processes(nodes);
        }
    }

    @Override
    public Map<String, String> read(Collection<String> keys) {
        List<String> asked = List.copyOf(keys);
        List<@Nullable Object> replies = ofRecords(() ->
                nodes.ask(asked.stream().map(key -> Command.get(RECORDS + key)).toList()));
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < asked.size(); i++) {
            if (replies.get(i) instanceof byte[] value) {
                values.put(asked.get(i), KeyScan.text(value));
            }
        }
        return values;
    }

    @Override
    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        Command replace = Command.script(
                REPLACE, RECORDS + key, expected == null ? "" : "=" + expected, value == null ? "" : "=" + value);
        return ofRecords(() -> nodes.ask(List.of(replace))).contains(1L);
    }

    @Override
    public String placeOf(SinkEvent event) {
        mirror.keys(event); // It throws if the templates do not fit the key.
        return KeyPattern.toPlace(KeyPattern.of(formats, event));
    }

    @Override
    public String incarnation(String place) {
        return ofRecords(() -> DatasetFingerprint.of(nodes));
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    @Override
    public boolean mayHoldRows(String place) {
        return call("list the keys " + place, () -> rows.mayExist(KeyPattern.ofPlace(place)));
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        return events.stream().flatMap(event -> mirror.keys(event).stream()).toList();
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        call("list the keys " + place, () -> {
            rows.scan(KeyPattern.ofPlace(place), pages);
            return true;
        });
    }

    @Override
    public void remove(String place, List<Row> strays) {
        call("remove keys of " + place, () -> {
            rows.remove(strays);
            return true;
        });
    }

    /** Every table needs them. */
    private <T> T ofRecords(Supplier<T> commands) {
        try {
            return call("use the sink's own keys, __tailrace:*", commands);
        } catch (TableBlockedException e) {
            throw new TargetUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    private <T> T call(String action, Supplier<T> commands) {
        try {
            return commands.get();
        } catch (JedisException e) {
            nodes.startOver();
            throw new RedisFailure(e).toException(action, settings);
        }
    }

    @Override
    public void close() {
        nodes.close();
    }
}
