package io.tailrace.sink.iceberg.verify;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.catalog.Warehouse;
import io.tailrace.sink.iceberg.index.IndexStore;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.TableNaming;
import io.tailrace.sink.iceberg.values.KeyEncoder;
import io.tailrace.sink.iceberg.values.KeyHash;
import io.tailrace.sink.iceberg.values.ValueEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads the sink's tables back, one at a time. Parquet has no way to a row by its key, so it goes through a {@link TableDigest}. */
public final class IcebergReader implements TargetReader {
    private final IcebergSettings settings;
    private final Warehouse warehouse;
    private final IndexStore store = new IndexStore(Path.of(System.getProperty("java.io.tmpdir")));
    private final Map<TableName, TableHandle> handles = new HashMap<>();
    private @Nullable TableDigest digest;

    public IcebergReader(IcebergSettings settings) {
        this.settings = settings;
        this.warehouse = Warehouse.of(settings);
    }

    @Override
    public List<RowComparison> compare(List<SinkEvent> events) {
        TableDigest table = newest(events.get(0));
        KeyEncoder keys = new KeyEncoder(events.get(0).key().schema());
        IdentityHashMap<SourceColumn, ValueEncoder> encoders = new IdentityHashMap<>();
        return events.stream()
                .map(event -> compare(table, event, keys, encoders))
                .toList();
    }

    private static RowComparison compare(
            @Nullable TableDigest table,
            SinkEvent event,
            KeyEncoder keys,
            IdentityHashMap<SourceColumn, ValueEncoder> encoders) {
        try {
            KeyHash key = KeyHash.of(keys.encode(event));
            Map<String, Object> values = valuesOf(event, encoders);
            RowIndex.Entry row = table == null ? null : table.find(List.of(key)).get(0);
            return table == null || row == null
                    ? RowComparison.NOTHING
                    : RowComparison.at(key.toString(), event.isDelete() ? List.of() : table.differing(row, values));
        } catch (RejectedRowException e) {
            return event.isDelete() ? RowComparison.NOTHING : RowComparison.unfit(e);
        }
    }

    /** Without those that are null. */
    private static Map<String, Object> valuesOf(SinkEvent event, IdentityHashMap<SourceColumn, ValueEncoder> encoders) {
        Map<String, Object> values = new LinkedHashMap<>();
        Struct row = event.after();
        for (SourceColumn column :
                row == null ? List.<SourceColumn>of() : event.shape().values()) {
            try {
                ValueEncoder encoder = encoders.computeIfAbsent(column, each -> ValueEncoder.of(each.schema()));
                values.compute(
                        column.name(),
                        (name, absent) -> encoder.encode(requireNonNull(row).get(column.field())));
            } catch (RejectedRowException e) {
                throw e.inColumn(column.name());
            }
        }
        return values;
    }

    @Override
    public void scan(SinkEvent example, Consumer<List<String>> addresses) {
        TableDigest table = newest(example);
        if (table != null) {
            long surplus = reading(example, table::surplusRows);
            if (surplus > 0) {
                addresses.accept(List.of(surplus + " rows with the key of another row"));
            }
            table.forEachKey(page ->
                    addresses.accept(page.stream().map(KeyHash::toString).toList()));
            if (!table.equals(digest)) {
                throw new ConnectException("The table's columns have changed meanwhile. Verify it again.");
            }
        }
    }

    @Override
    public Optional<List<@Nullable String>> keyAt(SinkEvent example, String address) {
        KeyHash key = KeyHash.parse(address);
        return Optional.ofNullable(digest)
                .flatMap(table ->
                        Optional.ofNullable(table.find(List.of(key)).get(0)).map(table::keyOf));
    }

    @Override
    public boolean reaches(SinkEvent event, String address) {
        try {
            return KeyHash.of(new KeyEncoder(event.key().schema()).encode(event))
                    .toString()
                    .equals(address);
        } catch (RejectedRowException e) {
            return false;
        }
    }

    /** Null if there is no table, or only one for an earlier primary key. */
    private @Nullable TableDigest newest(SinkEvent example) {
        return reading(example, () -> {
                    TableName source = TableNaming.sourceOf(example.topic());
                    TableHandle handle = handles.computeIfAbsent(
                            source,
                            unused -> new TableHandle(
                                    warehouse, settings.naming().of(source), System::currentTimeMillis, 1));
                    StagedTable table = handle.open();
                    FieldLayout layout =
                            table == null ? null : new FieldLayout(handle.name(), table.current(), source, false);
                    if (table == null
                            || layout == null
                            || !layout.keyId().startsWith(KeySignatures.of(example.shape()))) {
                        return Optional.<TableDigest>empty();
                    }
                    if (digest == null || !digest.isOf(layout)) {
                        Optional.ofNullable(digest).ifPresent(TableDigest::release);
                        digest = new TableDigest(store, layout, example);
                    }
                    digest.follow(table);
                    return Optional.of(digest);
                })
                .orElse(null);
    }

    private static <T> T reading(SinkEvent example, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw new ConnectException(
                    "Cannot read the table of " + example.shape().table() + ". " + IcebergFailures.describe(e), e);
        }
    }

    @Override
    public void close() {
        store.close();
        warehouse.close();
    }
}
