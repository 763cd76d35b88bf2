package io.tailrace.sink.iceberg.files;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.roaringbitmap.RoaringBitmap;

/** The deleted positions of data files, read again only when a file's deletes are others. */
public final class KnownDeletes {
    private record Known(List<String> deletes, RoaringBitmap positions) {}

    private final Map<String, Known> files = new HashMap<>();

    /** The result is not to be changed. */
    public RoaringBitmap of(LiveFiles live, FileScanTask file) {
        List<String> deletes = file.deletes().stream()
                .map(each -> each.location() + "#" + each.contentOffset())
                .toList();
        return files.compute(
                        file.file().location(),
                        (location, known) -> known != null && known.deletes().equals(deletes)
                                ? known
                                : new Known(deletes, live.deleted(file)))
                .positions();
    }
}
