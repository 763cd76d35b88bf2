package io.tailrace.sink.postgres;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.util.Map;

/** One connection's worth of the Postgres sink. */
public final class PostgresSinkTask extends RowSinkTask<PostgresSettings> {
    @Override
    protected PostgresSettings settings(Map<String, String> settings) {
        return new PostgresSettings(settings);
    }

    @Override
    protected TargetStore newStore(PostgresSettings settings) {
        return new PostgresStore(settings);
    }

    @Override
    protected TargetWriter newWriter(PostgresSettings settings) {
        return new PostgresWriter(settings);
    }
}
