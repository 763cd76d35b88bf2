package io.tailrace.sink.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.iceberg.storage.FolderStore;
import io.tailrace.sink.iceberg.storage.LocalFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** The embedded catalog: a table is the folder of its name. */
record FolderWarehouse(String folder, FolderStore store) implements Warehouse {
    @Override
    public @Nullable TableOperations load(TableIdentifier name) {
        FolderTable table = table(name);
        return table.refresh() == null ? null : table;
    }

    @Override
    public void create(TableIdentifier name, Schema schema, Map<String, String> properties) {
        FolderTable table = table(name);
        try {
            table.commit(
                    null,
                    TableMetadata.newTableMetadata(
                            schema, PartitionSpec.unpartitioned(), table.location(), properties));
        } catch (CommitFailedException e) {
            // Another task has made it.
        }
    }

    private FolderTable table(TableIdentifier name) {
        return new FolderTable(folder + "/" + name.toString().replace('.', '/'), store);
    }

    @Override
    public void probe() {
        if (!LocalFile.isLocal(folder)) {
            var unused = store.io().listPrefix(folder + "/").iterator().hasNext();
            return;
        }
        Path nearest = new LocalFile(folder).path();
        while (!Files.exists(nearest)) {
            nearest = requireNonNull(nearest.getParent());
        }
        if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
            throw new TableBlockedException(nearest + " is no folder that the worker may write to.");
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
