package io.tailrace.sink.redis;

import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.sink.common.spi.TargetReader;
import java.util.Map;

public final class RedisSinkProvider implements SinkProvider {
    @Override
    public Class<RedisSinkConnector> connector() {
        return RedisSinkConnector.class;
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new RedisReader(settings);
    }
}
