package io.tailrace.sink.iceberg.commit;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.files.DeleteFiles;
import io.tailrace.sink.iceberg.files.KnownDeletes;
import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.files.ParquetFiles;
import io.tailrace.sink.iceberg.files.RowPlace;
import io.tailrace.sink.iceberg.index.RowIndex;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.layout.KeyColumns;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.values.KeyHash;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns pending rows into a change of a table's files: their own files, and the positions of the rows that they replace. It is
 * staged anew for each try, and repeats only the work that another writer's commit has undone.
 */
final class RowCommit {
    private record Deletion(String file, RoaringBitmap positions) {}

    private final PendingRows rows;
    private final RowIndex index;
    private final boolean isHistory;
    private final Predicate<String> isOwn;
    private final Map<Integer, DataFile> added;
    private final KnownDeletes known = new KnownDeletes();
    private final Map<Deletion, DeleteFile> written = new HashMap<>();

    /** By data file, new ones too, the positions that go. */
    private final Map<String, RoaringBitmap> gone = new HashMap<>();

    private boolean isResolved;

    /** @param isOwn whether a file may have rows of the task's partitions */
    RowCommit(PendingRows rows, RowIndex index, boolean isHistory, Predicate<String> isOwn) {
        this.rows = rows;
        this.index = index;
        this.isHistory = isHistory;
        this.isOwn = isOwn;
        this.added = rows.files.finishAll();
    }

    /** Null if no file changes. */
    @Nullable
    RowDelta stage(StagedTable table, TableHead head, FieldLayout layout) {
        LiveFiles live = new LiveFiles(table, head.snapshot());
        KeyColumns keys = new KeyColumns(layout, true);
        if (index.cover(live, isOwn, keys) > 0 || !isResolved) {
            resolve(table, live, keys);
        }
        RowDelta delta = table.table().newRowDelta().toBranch(head.branch());
        delta.validateFromSnapshot(requireNonNull(head.snapshot()).snapshotId());
        boolean changes = !added.isEmpty();
        for (DataFile file : added.values()) {
            delta.addRows(file);
            RoaringBitmap positions = gone.get(file.location());
            if (positions != null) {
                delta.addDeletes(deletesOf(table, file, positions));
            }
        }
        for (Map.Entry<String, RoaringBitmap> each : gone.entrySet()) {
            FileScanTask file = live.get(each.getKey());
            if (file != null && !known.of(live, file).contains(each.getValue())) {
                // One delete file for each data file, which is all that format 3 allows, and what readers are quickest
                // with.
                LiveFiles.ownDeletes(file).forEach(delta::removeDeletes);
                delta.addDeletes(
                        deletesOf(table, file.file(), RoaringBitmap.or(known.of(live, file), each.getValue())));
                changes = true;
            }
        }
        return changes ? delta : null;
    }

    private DeleteFile deletesOf(StagedTable table, DataFile file, RoaringBitmap positions) {
        return written.computeIfAbsent(
                new Deletion(file.location(), positions), unused -> DeleteFiles.write(table, file, positions));
    }

    private void resolve(StagedTable table, LiveFiles live, KeyColumns keys) {
        gone.clear();
        rows.superseded.forEach((number, positions) -> gone.put(locationOf(number), positions.clone()));
        index.find(rows.changes, (held, place) -> {
            if (isHistory) {
                // The version is there already, as in a replay.
                remove(locationOf(RowPlace.file(place)), RowPlace.position(place));
            } else {
                remove(held.file(), held.position());
            }
        });
        if (!rows.forgotten.isEmpty()) {
            Stream.concat(live.all().stream().map(FileScanTask::file), added.values().stream())
                    .filter(file -> isOwn.test(file.location()))
                    .forEach(file -> forget(table, file, keys));
        }
        isResolved = true;
    }

    /** The index knows a history's rows only by key and version together. */
    private void forget(StagedTable table, DataFile file, KeyColumns keys) {
        ParquetFiles.read(table.io(), file, keys.schema(), new RoaringBitmap(), (row, position) -> {
            Long upTo = rows.forgotten.get(KeyHash.of(keys.keyOf(row)));
            if (upTo != null && keys.versionOf(row) <= upTo) {
                remove(file.location(), position);
            }
        });
    }

    private void remove(String file, int position) {
        gone.computeIfAbsent(file, unused -> new RoaringBitmap()).add(position);
    }

    private String locationOf(int number) {
        return requireNonNull(added.get(number)).location();
    }

    /** Comes once the table has the commit. */
    void applyToIndex() {
        Map<Integer, RoaringBitmap> dead = new HashMap<>();
        added.forEach((number, file) -> dead.put(number, gone.getOrDefault(file.location(), new RoaringBitmap())));
        index.apply(
                rows.changes,
                added,
                place -> !requireNonNull(dead.get(RowPlace.file(place))).contains(RowPlace.position(place)));
    }
}
