package io.tailrace.sink.iceberg.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.files.KnownDeletes;
import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.index.IndexStore;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.layout.KeyColumns;
import io.tailrace.sink.iceberg.values.ComparableText;
import io.tailrace.sink.iceberg.values.KeyHash;
import io.tailrace.sink.iceberg.values.KeyParts;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A table's newest snapshot, with a digest of each row's columns under its key, on the local disk. */
final class TableDigest {
    private final RowIndex index;
    private final KnownDeletes deletes = new KnownDeletes();
    private final FieldLayout layout;
    private final org.apache.kafka.connect.data.Schema keySchema;
    private final KeyColumns keys;

    /** The Cassandra names of the columns that are no part of the key, and their places in a row. */
    private final Map<String, List<Integer>> columns = new LinkedHashMap<>();

    private @Nullable LiveFiles live;
    private @Nullable Long snapshot;

    TableDigest(IndexStore store, FieldLayout layout, SinkEvent example) {
        this.index = new RowIndex(store);
        this.layout = layout;
        this.keySchema = example.key().schema();
        this.keys = new KeyColumns(layout, false);
        List<Integer> order =
                keys.schema().columns().stream().map(NestedField::fieldId).toList();
        layout.valueNames()
                .forEach((id, name) -> columns.computeIfAbsent(name, unused -> new ArrayList<>())
                        .add(order.indexOf(id)));
    }

    boolean isOf(FieldLayout other) {
        return layout.isLike(other);
    }

    /** Reads the files that are new. */
    void follow(StagedTable table) {
        Snapshot newest = table.current().currentSnapshot();
        Long id = newest == null ? null : newest.snapshotId();
        if (live == null || !Objects.equals(id, snapshot)) {
            live = new LiveFiles(table, newest);
            index.cover(live, file -> true, keys, this::digest);
            snapshot = id;
        }
    }

    /** A name has several columns only where old rows are kept, and a row has a value in one of them at most. */
    private byte[] digest(StructLike row) {
        byte[] key = KeyParts.of(keySchema, keys.keyOf(row)).getBytes(UTF_8);
        ByteBuffer digest = ByteBuffer.allocate(columns.size() * Long.BYTES + key.length);
        columns.values()
                .forEach(places -> digest.putLong(digestOf(places.stream()
                        .map(place -> row.get(place, Object.class))
                        .filter(Objects::nonNull)
                        .findAny()
                        .orElse(null))));
        return digest.put(key).array();
    }

    private static long digestOf(@Nullable Object value) {
        return value == null ? 0 : Hashes.number(ComparableText.of(value));
    }

    /** Null for each key that has no row. */
    List<RowIndex.@Nullable Entry> find(List<KeyHash> wanted) {
        return index.find(wanted).stream()
                .map(entry -> entry != null && isLive(entry) ? entry : null)
                .toList();
    }

    private boolean isLive(RowIndex.Entry entry) {
        FileScanTask file = requireNonNull(live).get(entry.file());
        return file != null && !deletes.of(live, file).contains(entry.position());
    }

    /** @param values by Cassandra name */
    List<String> differing(RowIndex.Entry row, Map<String, Object> values) {
        ByteBuffer held = row.extra().duplicate();
        List<String> differing = new ArrayList<>();
        for (String name : columns.keySet()) {
            if (held.getLong() != digestOf(values.get(name))) {
                differing.add(name);
            }
        }
        values.keySet().stream().filter(name -> !columns.containsKey(name)).forEach(differing::add);
        return differing;
    }

    List<@Nullable String> keyOf(RowIndex.Entry row) {
        return KeyParts.parse(UTF_8.decode(row.extra().duplicate().position(columns.size() * Long.BYTES))
                .toString());
    }

    void forEachKey(Consumer<List<KeyHash>> pages) {
        index.forEachPage(page -> pages.accept(page.entrySet().stream()
                .filter(each -> isLive(each.getValue()))
                .map(Map.Entry::getKey)
                .toList()));
    }

    /** How many rows readers see that no key leads to. */
    long surplusRows() {
        LiveFiles files = requireNonNull(live);
        AtomicLong surplus = new AtomicLong(files.all().stream()
                .mapToLong(file ->
                        file.file().recordCount() - deletes.of(files, file).getLongCardinality())
                .sum());
        forEachKey(page -> surplus.addAndGet(-page.size()));
        return surplus.get();
    }

    void release() {
        index.clear();
    }
}
