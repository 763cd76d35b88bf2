package io.tailrace.sink.redis;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.erasure.ErasingWriter;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.redis.client.RedisSettings;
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
        RedisWriter writer = new RedisWriter(settings);
        return settings.mirrors() ? ErasingWriter.around(writer, settings, () -> new RedisStore(settings)) : writer;
    }

    /** A cache that has lost its keys needs no healing. */
    @Override
    protected @Nullable TargetStore newStore(RedisSettings settings) {
        return settings.mirrors() ? new RedisStore(settings) : null;
    }

    @Override
    protected WatermarkStore newWatermarkStore(RedisSettings settings) {
        return new RedisStore(settings);
    }
}
