package io.tailrace.sink.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.files.DeleteFiles;
import io.tailrace.sink.iceberg.files.KnownDeletes;
import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.files.ParquetFiles;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableHead.Kind;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rewrites some files as one, without their deleted rows, while commits go on. Rows keep their order, so the deletes that arrive
 * meanwhile are carried over by counting.
 */
final class Compaction {
    /** @param start the position of its first live row in the new file */
    private record Source(String file, RoaringBitmap deleted, int start) {}

    private final List<Source> sources = new ArrayList<>();
    private final KnownDeletes known = new KnownDeletes();
    private final String replay;
    private final long begunAt;
    private final @Nullable DataFile merged;
    private int rows;

    /** Writes the new file. The files are of one partition of the table. */
    Compaction(StagedTable table, TableState state, LiveFiles live, List<FileScanTask> files) {
        replay = state.replay().id();
        begunAt = table.now();
        int count = state.replay().partitions();
        BitSet mask = new BitSet();
        files.forEach(file -> mask.or(FileNames.maskOf(file.file().location(), count)));
        DataFile first = files.get(0).file();
        DataWriter<StructLike> writer =
                ParquetFiles.create(table, table.current().spec(first.specId()), first.partition(), count, mask);
        DataFile written;
        try {
            for (FileScanTask file : files) {
                sources.add(new Source(file.file().location(), known.of(live, file), rows));
                ParquetFiles.read(
                        table.io(), file.file(), table.current().schema(), known.of(live, file), (row, position) -> {
                            writer.write(row);
                            rows++;
                        });
            }
        } finally {
            written = ParquetFiles.finish(writer);
        }
        merged = rows == 0 ? null : written;
    }

    /** Returns false if the table has changed so that the work is of no use. */
    boolean commit(@Nullable StagedTable table, Duration orphanAge) {
        if (table == null || table.now() - begunAt >= orphanAge.toMillis() / 2) {
            return false;
        }
        TableHead head = TableHead.of(table.current());
        TableState state = head.state();
        // A snapshot of the sink's own would hide that another engine has changed rows.
        if (state == null || head.isTampered() || !state.replay().id().equals(replay)) {
            return false;
        }
        LiveFiles live = new LiveFiles(table, head.snapshot());
        RewriteFiles rewrite = table.table()
                .newRewrite()
                .toBranch(head.branch())
                .validateFromSnapshot(requireNonNull(head.snapshot()).snapshotId());
        RoaringBitmap late = new RoaringBitmap();
        for (Source source : sources) {
            FileScanTask file = live.get(source.file());
            if (file == null || !known.of(live, file).contains(source.deleted())) {
                return false;
            }
            RoaringBitmap.andNot(known.of(live, file), source.deleted())
                    .forEach((int position) -> late.add(
                            source.start() + position - source.deleted().rank(position)));
            rewrite.deleteFile(file.file());
            LiveFiles.ownDeletes(file).forEach(rewrite::deleteFile);
        }
        if (merged != null) {
            rewrite.addFile(merged);
            if (!late.isEmpty()) {
                rewrite.addFile(DeleteFiles.write(table, merged, late));
            }
        }
        TableHead.commit(rewrite, state, Kind.FILES);
        return table.publish();
    }
}
