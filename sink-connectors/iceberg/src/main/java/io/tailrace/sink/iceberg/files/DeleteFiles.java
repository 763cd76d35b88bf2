package io.tailrace.sink.iceberg.files;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.parquet.Parquet;
import org.roaringbitmap.RoaringBitmap;

/** Writes all the deleted positions of one data file as one file: position deletes in format 2, and a deletion vector from 3 on. */
public final class DeleteFiles {
    private static final int FIRST_WITH_VECTORS = 3;

    private DeleteFiles() {}

    public static DeleteFile write(StagedTable table, DataFile data, RoaringBitmap positions) {
        try {
            return table.current().formatVersion() < FIRST_WITH_VECTORS
                    ? asRows(table, data, positions)
                    : asVector(table, data, positions);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static DeleteFile asRows(StagedTable table, DataFile data, RoaringBitmap positions) throws IOException {
        PositionDeleteWriter<Object> writer = Parquet.writeDeletes(
                        table.newDeleteFile(FileFormat.PARQUET).newOutputFile().encryptingOutputFile())
                .setAll(table.current().properties())
                .withSpec(table.current().spec(data.specId()))
                .withPartition(data.partition())
                .metricsConfig(MetricsConfig.forPositionDelete())
                .buildPositionWriter();
        try (writer) {
            PositionDelete<Object> delete = PositionDelete.create();
            String location = data.location();
            positions.forEach((int position) -> writer.write(delete.set(location, position)));
        }
        return writer.toDeleteFile();
    }

    private static DeleteFile asVector(StagedTable table, DataFile data, RoaringBitmap positions) throws IOException {
        PartitionSpec spec = table.current().spec(data.specId());
        BaseDVFileWriter writer = new BaseDVFileWriter(table.newDeleteFile(FileFormat.PUFFIN), location -> null);
        try (writer) {
            positions.forEach((int position) -> writer.delete(data.location(), position, spec, data.partition()));
        }
        return writer.result().deleteFiles().get(0);
    }
}
