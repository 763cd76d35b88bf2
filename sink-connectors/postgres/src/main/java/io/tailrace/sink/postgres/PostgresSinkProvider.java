package io.tailrace.sink.postgres;

import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.sink.common.spi.TargetReader;
import java.util.Map;

public final class PostgresSinkProvider implements SinkProvider {
    @Override
    public Class<PostgresSinkConnector> connector() {
        return PostgresSinkConnector.class;
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new PostgresReader(settings);
    }
}
