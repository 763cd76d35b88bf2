package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.TableNaming;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the sink keeps beside Iceberg's own format is all in a table's metadata file, and in the names of its files. */
class ReleasedTableTest extends LakeFixture {
    private static final Path SAMPLES = Path.of("src/test/resources/samples");

    static List<Path> samples() throws IOException {
        try (Stream<Path> files = Files.list(SAMPLES)) {
            return files.toList();
        }
    }

    @ParameterizedTest
    @MethodSource("samples")
    void aTableGoesOnFromItsPositionsWithItsColumns(Path sample) throws IOException {
        TableMetadata table = TableMetadataParser.fromJson(Files.readString(sample));

        TableState state = TableHead.of(table).state();
        FieldLayout layout =
                new FieldLayout(TableIdentifier.of("shop", "t"), table, TableNaming.sourceOf(TOPIC), false);

        assertThat(state.positions()).hasSize(PARTITIONS);
        assertThat(state.watermark())
                .isEqualTo(Instant.parse(table.currentSnapshot().summary().get("tailrace.watermark"))
                        .toEpochMilli());
        assertThat(state.setAside().values())
                .singleElement()
                .extracting(stored -> stored.rows().size())
                .isEqualTo(1);
        assertThat(state.replay().selection()).isEqualTo(new IcebergSettings(settings).selectionHash());
        assertThat(state.key()).isEqualTo(layout.keyId());
        assertThat(layout.valueNames().values()).containsExactly("at");
        assertThat(layout.lostColumns()).isEmpty();
        assertThat(FileNames.isOwnFromBefore(table.currentSnapshot().manifestListLocation(), table, Long.MAX_VALUE))
                .isTrue();
    }

    @Test
    void aDataFilesNameTellsItsPartitionsAndSchema() {
        String file = "file:///lake/shop/t/data/tailrace1-5c1f09aa-1800000000000-p4x05-s2-0b1e.parquet";

        assertThat(FileNames.maskOf(file, PARTITIONS).stream()).containsExactly(0, 2);
        assertThat(FileNames.schemaOf(file)).hasValue(2);
    }

    @Test
    @EnabledIfSystemProperty(named = "sample", matches = ".+")
    void writeSample() throws IOException {
        broker.append(events.upsert(1, 1, 1, "dropped"));
        Connector connector = startAndSettle();
        Events timed = new Events("shop", "t")
                .key("p", "int")
                .key("c", "int")
                .column("at", Cql.type("timestamp"), 9)
                .dropped("v", 5);
        broker.append(
                timed.upsert(10, 2, 1, Date.from(Instant.EPOCH)),
                timed.upsert(10, 3, 1, Date.from(Instant.ofEpochMilli(Long.MAX_VALUE - 5))));
        settle(connector);

        Files.writeString(
                SAMPLES.resolve(System.getProperty("sample") + ".metadata.json"),
                TableMetadataParser.toJson(((BaseTable) table()).operations().current())
                                .replace(folder.toString(), "") + "\n",
                StandardOpenOption.CREATE_NEW);
    }
}
