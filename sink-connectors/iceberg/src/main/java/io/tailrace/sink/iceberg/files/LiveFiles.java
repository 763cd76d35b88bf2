package io.tailrace.sink.iceberg.files;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The data files of one snapshot, each with its deletes. */
public final class LiveFiles {
    private final FileIO io;
    private final Map<String, FileScanTask> files = new LinkedHashMap<>();

    public LiveFiles(StagedTable table, @Nullable Snapshot snapshot) {
        io = table.io();
        if (snapshot == null) {
            return;
        }
        try (CloseableIterable<FileScanTask> tasks =
                table.table().newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
            tasks.forEach(task -> files.put(task.file().location(), task));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Collection<FileScanTask> all() {
        return files.values();
    }

    public @Nullable FileScanTask get(String location) {
        return files.get(location);
    }

    /** Equality deletes, which only another engine writes, are not counted. */
    public RoaringBitmap deleted(FileScanTask file) {
        RoaringBitmap positions = new RoaringBitmap();
        List<DeleteFile> deletes = file.deletes().stream()
                .filter(each -> each.content() == FileContent.POSITION_DELETES)
                .toList();
        if (!deletes.isEmpty()) {
            new BaseDeleteLoader(each -> io.newInputFile(each.location(), each.fileSizeInBytes()))
                    .loadPositionDeletes(deletes, file.file().location())
                    .forEach(position -> positions.add(Math.toIntExact(position)));
        }
        return positions;
    }

    /** Hands over the file's live rows. */
    public void read(FileScanTask file, Schema columns, ObjIntConsumer<StructLike> rows) {
        ParquetFiles.read(io, file.file(), columns, deleted(file), rows);
    }

    /** Its delete files that no other data file needs. */
    public static List<DeleteFile> ownDeletes(FileScanTask file) {
        return file.deletes().stream().filter(ContentFileUtil::isFileScoped).toList();
    }
}
