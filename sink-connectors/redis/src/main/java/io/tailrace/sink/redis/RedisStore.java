package io.tailrace.sink.redis;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.merge.Row;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.ErasingStore;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyFormats;
import io.tailrace.sink.redis.keys.KeyPattern;
import io.tailrace.sink.redis.modes.DatasetFingerprint;
import io.tailrace.sink.redis.modes.Mirror;
import io.tailrace.sink.redis.modes.WatermarkKeys;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;

/** What healing needs of a mirror. A place is the patterns of a table's keys, and a row's addresses are its keys. */
final class RedisStore implements ErasingStore {
    /** The number is their format. */
    private static final String RECORDS = "__tailrace:records:1:";

    /** A value comes after an equals sign, so that an empty one differs from none. */
    private static final String REPLACE = """
            local held = redis.call('GET', KEYS[1])
            if (held and '=' .. held or '') ~= ARGV[1] then return 0 end
            if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2]:sub(2)) end
            return 1
            """;

    /** Searching for a table's first row holds up the task's other tables. These pages cover four million keys. */
    private static final int SEARCH_PAGES_A_MINUTE = 2000;

    /** Each may take megabytes. */
    private static final int ROWS_TO_READ_AT_ONCE = 32;

    private final String connector;
    private final KeyFormats formats;
    private final Mirror mirror;
    private final RedisClient client;
    private Deadline searchMinute = Deadline.after(Duration.ZERO);
    private int searchPagesLeft;

    RedisStore(RedisSettings settings) {
        connector = settings.connector();
        formats = new KeyFormats(settings);
        mirror = new Mirror(formats, settings.deleteRetention());
        client = new RedisClient(settings);
    }

    /** Throws {@link JedisException} if the user lacks a permission that healing needs. */
    static void probe(RedisClient client) {
        client.get(List.of(RECORDS));
        client.scan(RECORDS, keys -> false);
        if (client.isCluster()) {
            client.runIds();
        }
    }

    @Override
    public Map<String, String> read(Collection<String> keys) {
        return ofRecords(() -> client.texts(List.copyOf(keys), key -> Command.get(RECORDS + key)));
    }

    @Override
    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        Command replace = Command.script(
                REPLACE,
                List.of(RECORDS + key),
                expected == null ? "" : "=" + expected,
                value == null ? "" : "=" + value);
        return ofRecords(() -> {
            Object reply = client.run(List.of(replace)).get(0);
            if (reply instanceof JedisException wrongType) {
                throw wrongType;
            }
            return Long.valueOf(1).equals(reply);
        });
    }

    @Override
    public boolean put(List<TableMark> marks) {
        return WatermarkKeys.put(client, connector, marks);
    }

    @Override
    public String placeOf(SinkEvent event) {
        mirror.keys(event); // It throws if the templates do not fit the key.
        return KeyPattern.toPlace(KeyPattern.of(formats, event));
    }

    @Override
    public String incarnation(String place) {
        return ofRecords(() -> DatasetFingerprint.of(client));
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    /** Redis can only tell by going through all of its keys. Where those are too many, the sweep does so in the background. */
    @Override
    public boolean mayHoldRows(String place) {
        if (searchMinute.hasPassed()) {
            searchMinute = Deadline.after(Duration.ofMinutes(1));
            searchPagesLeft = SEARCH_PAGES_A_MINUTE;
        }
        List<Row> found = new ArrayList<>();
        boolean isWhole = list(place, rows -> {
            found.addAll(rows);
            return found.isEmpty() && --searchPagesLeft > 0;
        });
        return !isWhole || !found.isEmpty();
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        return events.stream().flatMap(event -> mirror.keys(event).stream()).toList();
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        list(place, rows -> {
            pages.accept(rows);
            return true;
        });
    }

    @Override
    public void remove(String place, List<Row> rows) {
        List<Command> commands =
                rows.stream().map(row -> mirror.rewrite(row, "")).toList();
        client.call("remove keys of " + place, () -> client.run(commands));
    }

    @Override
    public void erase(String place, Set<String> columns, LongPredicate isErased) {
        scan(place, page -> {
            for (int at = 0; at < page.size(); at += ROWS_TO_READ_AT_ONCE) {
                List<Row> rows = page.subList(at, Math.min(page.size(), at + ROWS_TO_READ_AT_ONCE));
                Map<String, String> values =
                        client.get(rows.stream().map(Row::address).toList());
                List<Command> commands = new ArrayList<>();
                for (Row row : rows) {
                    if (JsonRows.parseOrMissing(values.getOrDefault(row.address(), "")) instanceof ObjectNode json
                            && columns.stream().anyMatch(json::hasNonNull)
                            && isErased.test(row.version())) {
                        commands.add(mirror.rewrite(row, json.remove(columns).toString()));
                    }
                }
                client.run(commands);
            }
        });
    }

    /**
     * Finds rows by their versions, which only a sink writes, and so never takes an application's key for one. It goes on
     * and returns as {@link RedisClient#scan} does.
     */
    private boolean list(String place, Predicate<List<Row>> pages) {
        return client.call(
                "list the keys " + place,
                () -> KeyPattern.ofPlace(place).stream()
                        .allMatch(pattern -> client.scan(
                                Mirror.VERSION_KEYS + "{*}:" + pattern.glob(),
                                keys -> pages.test(rowsOf(keys, pattern)))));
    }

    private List<Row> rowsOf(List<String> versionKeys, KeyPattern pattern) {
        List<String> keys = versionKeys.stream()
                .map(key -> key.substring(key.indexOf("}:") + 2))
                .filter(pattern::matches)
                .toList();
        return client.texts(keys, Mirror::readVersion).entrySet().stream()
                .map(row -> new Row(row.getKey(), Long.parseLong(row.getValue())))
                .toList();
    }

    /** Every table needs them. */
    private <T> T ofRecords(Supplier<T> commands) {
        try {
            return client.call("use the sink's own keys, __tailrace:*", commands);
        } catch (TableBlockedException e) {
            throw new TargetUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
