package io.tailrace.sink.iceberg.files;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads and writes a table's data files. */
public final class ParquetFiles {
    private ParquetFiles() {}

    /** The partition is in no folder's name, where its value would outlast its rows. */
    private static String newLocation(StagedTable table, int count, BitSet mask) {
        return table.locationProvider().newDataLocation(FileNames.data(table.current(), table.now(), count, mask));
    }

    /** Writes a whole file. If that fails, nothing is left to fill the disk further. */
    public static DataFile write(
            StagedTable table,
            PartitionSpec spec,
            StructLike partition,
            int count,
            BitSet mask,
            Consumer<Consumer<StructLike>> rows) {
        String location = newLocation(table, count, mask);
        boolean isWhole = false;
        try {
            DataWriter<StructLike> writer = create(table, spec, partition, location);
            try (writer) {
                rows.accept(writer::write);
            }
            isWhole = true;
            return writer.toDataFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (!isWhole) {
                table.io().deleteFile(location);
            }
        }
    }

    static DataWriter<StructLike> create(
            StagedTable table, PartitionSpec spec, @Nullable StructLike partition, int count, BitSet mask) {
        return create(table, spec, partition, newLocation(table, count, mask));
    }

    private static DataWriter<StructLike> create(
            StagedTable table, PartitionSpec spec, @Nullable StructLike partition, String location) {
        try {
            return Parquet.writeData(table.io().newOutputFile(location))
                    .forTable(table.table())
                    .withSpec(spec)
                    .withPartition(partition)
                    .createWriterFunc(InternalWriter::createWriter)
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static DataFile finish(DataWriter<StructLike> writer) {
        try {
            writer.close();
            return writer.toDataFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hands over each row that is not deleted, with its position. The row is valid only during the call. */
    public static void read(
            FileIO io, DataFile file, Schema columns, RoaringBitmap deleted, ObjIntConsumer<StructLike> rows) {
        int position = 0;
        try (CloseableIterable<StructLike> all = Parquet.read(io.newInputFile(file.location(), file.fileSizeInBytes()))
                .project(columns)
                .createReaderFunc(stored -> InternalReader.create(columns, stored))
                .reuseContainers()
                .build()) {
            for (StructLike row : all) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancellationException();
                }
                if (!deleted.contains(position)) {
                    rows.accept(row, position);
                }
                position++;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
