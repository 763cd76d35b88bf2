package io.tailrace.sink.iceberg;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.healing.CopyKeeper;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.task.TableKeeper;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One task of the Iceberg sink. Its writers only add to what its keeper commits. */
public final class IcebergSinkTask extends RowSinkTask<IcebergSettings> {
    private @Nullable TableKeeper keeper;

    @Override
    protected IcebergSettings settings(Map<String, String> settings) {
        return new IcebergSettings(settings);
    }

    @Override
    protected CopyKeeper.Maker ownKeeper(IcebergSettings settings) {
        return (assignment, worker, metrics) -> {
            keeper = new TableKeeper(settings, assignment, worker, metrics);
            return keeper;
        };
    }

    @Override
    protected TargetWriter newWriter(IcebergSettings settings) {
        return new TargetWriter() {
            @Override
            public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
                requireNonNull(keeper).write(events, rejected);
            }

            /** No version of a history passes for the current one. */
            @Override
            public void withhold(List<SinkEvent> events) {
                if (!settings.isHistory()) {
                    TargetWriter.super.withhold(events);
                }
            }

            @Override
            public boolean needsEveryVersion() {
                return settings.isHistory();
            }

            @Override
            public boolean comparesVersions() {
                return false;
            }

            @Override
            public void close() {}
        };
    }
}
