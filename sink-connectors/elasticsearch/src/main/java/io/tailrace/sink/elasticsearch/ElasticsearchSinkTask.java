package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.erasure.ErasingWriter;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import java.util.Map;

/** One stream of bulk requests, of which one is under way at a time. */
public final class ElasticsearchSinkTask extends RowSinkTask<ElasticsearchSettings> {
    @Override
    protected ElasticsearchSettings settings(Map<String, String> settings) {
        return new ElasticsearchSettings(settings);
    }

    @Override
    protected TargetWriter newWriter(ElasticsearchSettings settings) {
        return ErasingWriter.around(
                new ElasticsearchWriter(settings), settings, () -> new ElasticsearchStore(settings));
    }

    @Override
    protected TargetStore newStore(ElasticsearchSettings settings) {
        return new ElasticsearchStore(settings);
    }
}
