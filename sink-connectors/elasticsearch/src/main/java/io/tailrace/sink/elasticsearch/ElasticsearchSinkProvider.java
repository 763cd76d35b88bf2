package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.sink.common.spi.TargetReader;
import java.util.Map;

public final class ElasticsearchSinkProvider implements SinkProvider {
    @Override
    public Class<ElasticsearchSinkConnector> connector() {
        return ElasticsearchSinkConnector.class;
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new ElasticsearchReader(settings);
    }
}
