package io.tailrace.sink.iceberg.layout;

import static java.util.stream.Collectors.toSet;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.iceberg.catalog.CommitTurns;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.layout.FieldLayout.Column;
import io.tailrace.sink.iceberg.layout.FieldLayout.Header;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.values.IcebergTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Makes a source's table, and keeps its schema and properties in step with the events and the settings. */
public final class TableEvolver {
    /** Of a new table. Its owner may change them. */
    private static final Map<String, String> DEFAULTS = Map.of(
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Integer.toString(128 << 20),
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(16 << 20),
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "50",
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "16");

    /** @param encoder null for an event that the table has no use for */
    public record Fit(
            StagedTable table, FieldLayout layout, @Nullable RowAssembler encoder) {}

    private final TableHandle handle;
    private final TableName source;
    private final IcebergSettings settings;

    public TableEvolver(TableHandle handle, TableName source, IcebergSettings settings) {
        this.handle = handle;
        this.source = source;
        this.settings = settings;
    }

    public FieldLayout layoutOf(StagedTable table) {
        return new FieldLayout(handle.name(), table.current(), source, settings.isHistory());
    }

    /** Changes the table, if need be, so that it can take events like this one. */
    public Fit fit(SinkEvent event, boolean needsSpelling) {
        return CommitTurns.untilCommitted(() -> {
            StagedTable table = handle.open();
            if (table == null) {
                create(event.shape());
                throw new CommitFailedException("%s is not there yet", handle.name());
            }
            LayoutChange change = new LayoutChange(layoutOf(table), settings.keepsOldRows());
            if (!change.follow(event, needsSpelling)) {
                return new Fit(table, layoutOf(table), null);
            }
            stage(table, change);
            PartitionChange.stage(
                    table, layoutOf(table), settings.partitioning().getOrDefault(source.toString(), List.of()), event);
            if (table.publish()) {
                // The catalog has the last word on the ids of schemas and specs.
                throw new CommitFailedException("%s keeps changing", handle.name());
            }
            FieldLayout layout = layoutOf(table);
            return new Fit(table, layout, new RowAssembler(layout, event.shape(), change.targets));
        });
    }

    /** With its key alone. A catalog numbers a new table's columns from 1. */
    private void create(RowShape shape) {
        Map<String, String> properties = new HashMap<>(DEFAULTS);
        properties.put(TableProperties.FORMAT_VERSION, Integer.toString(settings.formatVersion()));
        properties.put(
                FieldLayout.HEADER,
                TopicRecords.format(new Header(
                        source.toString(),
                        settings.isHistory(),
                        KeySignatures.of(shape),
                        Long.MIN_VALUE,
                        "",
                        Long.MIN_VALUE)));
        List<NestedField> key = new ArrayList<>();
        AtomicInteger nestedIds = new AtomicInteger(shape.key().size());
        for (SourceColumn column : shape.key()) {
            properties.put(
                    FieldLayout.COLUMN + (key.size() + 1),
                    TopicRecords.format(new Column(column.name(), key.size(), column.definedAt())));
            key.add(NestedField.optional(
                    key.size() + 1, column.name(), IcebergTypes.of(column.schema(), nestedIds::incrementAndGet)));
        }
        handle.create(new Schema(key), properties);
    }

    private void stage(StagedTable table, LayoutChange change) {
        TableMetadata held = table.current();
        FieldLayout layout = layoutOf(table);
        Map<String, String> properties = settings.passedOn(IcebergSettings.TABLE);
        properties.put(FieldLayout.HEADER, TopicRecords.format(change.header));
        change.columns.forEach((id, column) -> properties.put(FieldLayout.COLUMN + id, TopicRecords.format(column)));
        change.absences.forEach(
                (name, absence) -> properties.put(FieldLayout.ABSENCE + name, TopicRecords.format(absence)));
        properties.entrySet().removeAll(held.properties().entrySet());
        Set<String> removed = layout.columns.keySet().stream()
                .filter(id -> !change.columns.containsKey(id))
                .map(id -> FieldLayout.COLUMN + id)
                .collect(toSet());
        Schema schema = FieldNaming.schemaOf(change, layout);
        table.edit(next -> {
            next.upgradeFormatVersion(Math.max(held.formatVersion(), settings.formatVersion()));
            next.setProperties(properties).removeProperties(removed);
            if (!schema.sameSchema(held.schema())) {
                next.setCurrentSchema(schema, change.lastId);
            }
        });
    }
}
