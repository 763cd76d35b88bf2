package io.tailrace.sink.redis;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.settings.UrlLogin;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisFailure;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyRules;
import io.tailrace.sink.redis.modes.Invalidation;
import io.tailrace.sink.redis.modes.Mirror;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;
import redis.clients.jedis.exceptions.JedisException;

/** Mirrors row topics into Redis or Valkey, or clears the keys that an application has cached there. */
public final class RedisSinkConnector extends RowSinkConnector {
    @Override
    public ConfigDef config() {
        return RedisSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return RedisSinkTask.class;
    }

    @Override
    public Optional<String> whyNotComparable(Map<String, String> settings) {
        return SinkSettings.hasMode(settings, RedisSettings.INVALIDATE)
                ? Optional.of("in the mode invalidate it stores no rows")
                : Optional.empty();
    }

    @Override
    public boolean replaysByItself(Map<String, String> settings) {
        return !SinkSettings.hasMode(settings, RedisSettings.INVALIDATE);
    }

    @Override
    public List<String> types() {
        return List.of("redis", "valkey");
    }

    @Override
    public Map<String, String> connection(String url) {
        return UrlLogin.of(url).settings(RedisSettings.URL, RedisSettings.USER, RedisSettings.PASSWORD);
    }

    @Override
    public Optional<Map.Entry<String, String>> target(String table, String target) {
        if (!target.contains("${")) {
            throw new ConfigException(
                    "In Redis, a target is a template with the table's own columns, such as product:${id}.");
        }
        return Optional.of(Map.entry(RedisSettings.KEY_FORMAT + "." + table, target));
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new RedisReader(settings);
    }

    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        RedisSettings settings = new RedisSettings(proposed);
        KeyRules.problems(settings).forEach(validation::add);
        KeyRules.unread(settings).forEach(validation::add);
        try (RedisClient client = new RedisClient(settings)) {
            client.probe(settings.mirrors() ? Mirror.PROBE : Invalidation.PROBE);
            if (settings.mirrors()) {
                RedisStore.probe(client);
            }
        } catch (ConfigException e) {
            validation.add(RedisSettings.URL, String.valueOf(e.getMessage()));
        } catch (JedisException e) {
            RedisFailure failure = new RedisFailure(e);
            validation.add(failure.isLogin() ? RedisSettings.USER : RedisSettings.URL, failure.describe(settings));
        }
    }
}
