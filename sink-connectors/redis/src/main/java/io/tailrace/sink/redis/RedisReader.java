package io.tailrace.sink.redis;

import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisFailure;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyFormats;
import io.tailrace.sink.redis.keys.KeyPattern;
import io.tailrace.sink.redis.modes.Mirror;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/** Reads a mirror. A row's addresses are its keys, one for each template. */
public final class RedisReader implements TargetReader {
    private static final Command PROBE = new Command(0, Protocol.Command.GET, List.of(Mirror.VERSION_KEYS));

    private final RedisSettings settings;
    private final KeyFormats formats;
    private final Mirror mirror;
    private final RedisClient client;
    private boolean isConnected;

    /** @param settings of the connector */
    public RedisReader(Map<String, String> settings) {
        this.settings = new RedisSettings(settings);
        this.formats = new KeyFormats(this.settings);
        this.mirror = new Mirror(formats, this.settings.deleteRetention());
        this.client = new RedisClient(this.settings);
    }

    @Override
    public List<RowComparison> compare(List<SinkEvent> events) {
        List<List<String>> keys = events.stream().map(mirror::keys).toList();
        Map<String, String> values =
                read(() -> client.get(keys.stream().flatMap(List::stream).toList()));
        List<RowComparison> comparisons = new ArrayList<>();
        for (int i = 0; i < events.size(); i++) {
            List<String> present =
                    keys.get(i).stream().filter(values::containsKey).toList();
            try {
                comparisons.add(new RowComparison(
                        present,
                        present.size() == keys.get(i).size(),
                        differing(events.get(i), present, values),
                        null));
            } catch (RejectedRowException e) {
                comparisons.add(RowComparison.unfit(e));
            }
        }
        return comparisons;
    }

    private static List<String> differing(SinkEvent event, List<String> keys, Map<String, String> values) {
        if (event.isDelete()) {
            return List.of();
        }
        String wanted = event.json();
        return keys.stream()
                .map(key -> Objects.requireNonNull(values.get(key)))
                .filter(value -> !value.equals(wanted))
                .flatMap(value -> JsonRows.differing(event, JsonRows.parseOrMissing(value)).stream())
                .distinct()
                .toList();
    }

    /** Only of a copy that differs, since there may be several. */
    @Override
    public Map<String, String> values(SinkEvent event) {
        return read(() -> client.get(mirror.keys(event))).values().stream()
                .map(JsonRows::parseOrMissing)
                .filter(row ->
                        event.isDelete() || !JsonRows.differing(event, row).isEmpty())
                .findFirst()
                .map(JsonRows::values)
                .orElse(Map.of());
    }

    @Override
    public void scan(SinkEvent example, Consumer<List<String>> addresses) {
        for (KeyPattern pattern : KeyPattern.of(formats, example)) {
            read(() -> client.scan(pattern.glob(), keys -> {
                addresses.accept(keys.stream().filter(pattern::matches).toList());
                return true;
            }));
        }
    }

    @Override
    public Optional<List<@Nullable String>> keyAt(SinkEvent example, String address) {
        return KeyPattern.of(formats, example).stream()
                .filter(pattern -> pattern.matches(address))
                .findFirst()
                .map(pattern -> pattern.keyParts(address));
    }

    @Override
    public boolean reaches(SinkEvent event, String address) {
        return mirror.keys(event).contains(address);
    }

    private <T> T read(Supplier<T> commands) {
        try {
            if (!isConnected) {
                client.probe(PROBE);
                isConnected = true;
            }
            client.requireSamePrimary();
            return commands.get();
        } catch (JedisException e) {
            isConnected = false;
            client.reset();
            RedisFailure failure = new RedisFailure(e);
            throw new ConnectException(failure.describe(settings)
                    + (failure.isLogin() ? " Reading back needs +get +scan +cluster|slots +asking." : ""));
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
