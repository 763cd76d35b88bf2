package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Test;

class FolderCatalogTest extends CommitContract {
    @Test
    void aTableOpensByItsPath() throws Exception {
        writes.write(20);
        startAndSettle().close();

        Path metadata = folder.resolve("lake/shop/t/metadata");
        Path newest =
                metadata.resolve("v" + Files.readString(metadata.resolve("version-hint.text")) + ".metadata.json");
        Table table = new BaseTable(new StaticTableOperations(newest.toString(), table().io()), "t");
        assertThat(texts(recordsOf(IcebergGenerics.read(table)))).containsExactlyInAnyOrderElementsOf(writes.rows());
        assertThat(folder.resolve("index")).isEmptyDirectory();
    }

    @Test
    void aWriterWhoseStateIsOutdatedCannotCommit() {
        writes.write(5);
        startAndSettle().close();
        TableOperations late = ((BaseTable) table()).operations();
        TableMetadata base = late.current();

        table().updateProperties().set("first", "yes").commit();

        assertThatThrownBy(() -> late.commit(base, base.replaceProperties(Map.of("second", "yes"))))
                .isInstanceOf(CommitFailedException.class);
        assertThat(table().properties()).containsKey("first").doesNotContainKey("second");
    }
}
