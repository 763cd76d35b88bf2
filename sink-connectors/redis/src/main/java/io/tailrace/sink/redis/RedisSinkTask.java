package io.tailrace.sink.redis;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyFormats;
import io.tailrace.sink.redis.modes.Invalidation;
import io.tailrace.sink.redis.modes.Mirror;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One task of the Redis sink, with a connection to each node that it writes to. */
public final class RedisSinkTask extends RowSinkTask<RedisSettings> {
    @Override
    protected RedisSettings settings(Map<String, String> settings) {
        return new RedisSettings(settings);
    }

    @Override
    protected TargetWriter newWriter(RedisSettings settings) {
        KeyFormats formats = new KeyFormats(settings);
        return new RedisWriter(
                settings,
                settings.mirrors() ? new Mirror(formats, settings.deleteRetention()) : new Invalidation(formats));
    }

    /** A cache that has lost its keys needs no healing. */
    @Override
    protected @Nullable TargetStore newStore(RedisSettings settings) {
        return settings.mirrors() ? new RedisStore(settings) : null;
    }
}
