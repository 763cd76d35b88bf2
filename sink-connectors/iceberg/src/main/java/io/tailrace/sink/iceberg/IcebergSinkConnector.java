package io.tailrace.sink.iceberg;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.ConfiguredTransform;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.catalog.Warehouse;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.verify.IcebergReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableProperties;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** Keeps an Iceberg table for each row topic, which any engine reads as it is, and maintains those tables. */
public final class IcebergSinkConnector extends RowSinkConnector {
    /** The settings of Iceberg's own sink for which this one has an answer. */
    private static final Map<String, String> FOREIGN = Map.of(
            "iceberg.control.commit.interval-ms",
            IcebergSettings.COMMIT_INTERVAL,
            "iceberg.tables.default-partition-by",
            IcebergSettings.PARTITION_BY + ".<keyspace>.<table>",
            "iceberg.tables",
            IcebergSettings.TABLE_NAME,
            IcebergSettings.PARTITION_BY,
            IcebergSettings.PARTITION_BY + ".<keyspace>.<table>",
            IcebergSettings.TABLE + TableProperties.FORMAT_VERSION,
            IcebergSettings.FORMAT_VERSION);

    @Override
    public ConfigDef config() {
        return IcebergSettings.definition();
    }

    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        IcebergSettings settings = new IcebergSettings(proposed);
        FOREIGN.forEach((name, own) -> {
            if (proposed.containsKey(name)) {
                validation.add(name, "This sink has no setting " + name + ". Use " + own + ".");
            }
        });
        for (ConfiguredTransform transform : settings.transforms()) {
            if (!transform.columnLists().isEmpty()) {
                validation.add(
                        transform.setting("type"),
                        "This sink cannot check the names in the transform " + transform.alias()
                                + ", and a misspelt one would let its column through. Use io.tailrace.smt.Select.");
            }
        }
        attempt(validation, IcebergSettings.TABLE_NAME, settings::naming);
        attempt(validation, IcebergSettings.PARTITION_BY, settings::partitioning);
        attempt(validation, IcebergSettings.URL, () -> {
            try (Warehouse warehouse = Warehouse.of(settings)) {
                warehouse.probe();
            }
        });
    }

    private static void attempt(SinkValidation validation, String setting, Runnable check) {
        try {
            check.run();
        } catch (RuntimeException e) {
            validation.add(setting, IcebergFailures.describe(e));
        }
    }

    @Override
    public Class<? extends Task> taskClass() {
        return IcebergSinkTask.class;
    }

    @Override
    public List<String> types() {
        return List.of("iceberg");
    }

    @Override
    public Map<String, String> connection(String url) {
        return Map.of(IcebergSettings.URL, url);
    }

    @Override
    public Optional<Map.Entry<String, String>> target(String table, String target) {
        return Optional.of(Map.entry(
                IcebergSettings.TABLE_NAME + "." + table, target.contains(".") ? target : "${keyspace}." + target));
    }

    @Override
    public Optional<String> whyNotComparable(Map<String, String> settings) {
        return SinkSettings.hasMode(settings, "history")
                ? Optional.of("in the mode history it keeps every version of a row, and the source only the last")
                : Optional.empty();
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new IcebergReader(new IcebergSettings(settings));
    }
}
