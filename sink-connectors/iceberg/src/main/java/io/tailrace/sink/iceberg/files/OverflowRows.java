package io.tailrace.sink.iceberg.files;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of more partitions than can have a file open, as when a snapshot comes in the order of its tokens. They wait in files
 * without a partition, and are sorted out at the commit, so that each partition still gets one file and not one for each row.
 */
final class OverflowRows {
    /** The files that one reading of the waiting rows fills, and how much they may hold together. */
    private static final int FILES_OF_A_PASS = 256;

    private static final long BYTES_OF_A_PASS = 32 << 20;

    /** A file that is yet to be written. */
    private static final class Planned {
        final PartitionKey partition;
        final int number;
        int rows;

        @Nullable
        DataWriter<StructLike> writer;

        Planned(PartitionKey partition, int number) {
            this.partition = partition;
            this.number = number;
        }
    }

    private final StagedTable table;
    private final int count;
    private final BitSet mask;
    private final Map<PartitionKey, Planned> planned = new HashMap<>();
    /** For each waiting row, in order, where it goes. */
    private final List<Planned> destinations = new ArrayList<>();

    private final List<DataFile> waiting = new ArrayList<>();
    private @Nullable DataWriter<StructLike> open;

    OverflowRows(StagedTable table, int count, BitSet mask) {
        this.table = table;
        this.count = count;
        this.mask = mask;
    }

    boolean has(PartitionKey partition) {
        return planned.containsKey(partition);
    }

    /** Returns the {@link RowPlace} that the row is going to have. */
    long write(StructLike row, PartitionKey partition, IntSupplier numbers) {
        Planned file = planned.get(partition);
        if (file == null) {
            file = new Planned(partition.copy(), numbers.getAsInt());
            planned.put(file.partition, file);
        }
        if (open == null) {
            open = ParquetFiles.create(table, PartitionSpec.unpartitioned(), null, count, mask);
        }
        open.write(row);
        destinations.add(file);
        return RowPlace.of(file.number, file.rows++);
    }

    long openBytes() {
        return open == null ? 0 : open.length();
    }

    void freeBuffers() {
        if (open != null) {
            waiting.add(ParquetFiles.finish(open));
            open = null;
        }
    }

    /** Writes the planned files, and puts them under their numbers. It is called once. */
    void finishInto(Map<Integer, DataFile> finished) {
        freeBuffers();
        double bytesOfARow =
                waiting.stream().mapToDouble(DataFile::fileSizeInBytes).sum() / Math.max(1, destinations.size());
        Deque<Planned> left = new ArrayDeque<>(planned.values());
        while (!left.isEmpty()) {
            List<Planned> pass = new ArrayList<>();
            for (long rows = 0;
                    !left.isEmpty() && pass.size() < FILES_OF_A_PASS && rows * bytesOfARow < BYTES_OF_A_PASS; ) {
                Planned file = left.remove();
                file.writer = ParquetFiles.create(table, table.current().spec(), file.partition, count, mask);
                pass.add(file);
                rows += file.rows;
            }
            copyToOpenFiles();
            for (Planned file : pass) {
                finished.put(file.number, ParquetFiles.finish(requireNonNull(file.writer)));
                file.writer = null;
            }
        }
        waiting.forEach(file -> table.io().deleteFile(file.location()));
    }

    private void copyToOpenFiles() {
        Iterator<Planned> next = destinations.iterator();
        for (DataFile file : waiting) {
            ParquetFiles.read(table.io(), file, table.current().schema(), new RoaringBitmap(), (row, position) -> {
                DataWriter<StructLike> writer = next.next().writer;
                if (writer != null) {
                    writer.write(row);
                }
            });
        }
    }
}
