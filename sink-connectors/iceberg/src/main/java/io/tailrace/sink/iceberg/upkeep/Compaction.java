package io.tailrace.sink.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.files.DeleteFiles;
import io.tailrace.sink.iceberg.files.KnownDeletes;
import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.files.ParquetFiles;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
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

    private final @Nullable DataFile merged;
    private int rows;

    /** Writes the new file. The files are of one partition of the table. */
    Compaction(StagedTable table, TableState state, LiveFiles live, List<FileScanTask> files) {

        int count = state.replay().partitions();
        BitSet mask = new BitSet();
        files.forEach(file -> mask.or(FileNames.maskOf(file.file().location(), count)));
        DataFile first = files.get(0).file();
        DataFile written = ParquetFiles.write(
                table, table.current().spec(first.specId()), first.partition(), count, mask, writer -> {
                    for (FileScanTask file : files) {
                        sources.add(new Source(file.file().location(), known.of(live, file), rows));
                        ParquetFiles.read(
                                table.io(),
                                file.file(),
                                table.current().schema(),
                                known.of(live, file),
                                (row, position) -> {
                                    writer.accept(row);
                                    rows++;
                                });
                    }
                });
        merged = rows == 0 ? null : written;
    }

    /** Whether the table still has its files, and no row of them has come back. */
    boolean holdsFor(LiveFiles live) {
        return sources.stream().allMatch(source -> {
            FileScanTask file = live.get(source.file());
            return file != null && known.of(live, file).contains(source.deleted());
        });
    }

    void stage(StagedTable table, LiveFiles live, RewriteFiles rewrite) {
        RoaringBitmap late = new RoaringBitmap();
        for (Source source : sources) {
            FileScanTask file = requireNonNull(live.get(source.file()));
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
    }
}
