package io.tailrace.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/**
 * A row topic of the first release opens whole, and can be written on. Its sample holds the value's schema, the key's, a
 * key and a value. It is never written again: a new format gets a new one, from {@code -Dsample=RELEASE}.
 */
class ReleasedRowsTest {
    private static final Path SAMPLES = Path.of("src/test/resources/samples");
    private static final String TOPIC = "cdc-rows.shop.carts";
    private static final HexFormat HEX = HexFormat.of();
    private static final CqlType ITEMS = new CqlType.MapOf(NativeType.TEXT, NativeType.INT, false);
    private static final TableDefinition TABLE = new TableDefinition(
            new TableName("shop", "carts"),
            new UUID(1, 2),
            List.of(
                    new Column("größe", NativeType.TEXT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("at", NativeType.TIMESTAMP, Column.Kind.CLUSTERING, 0, true, 1),
                    new Column("total", NativeType.VARINT, Column.Kind.STATIC, -1, false, 1),
                    new Column("items", ITEMS, Column.Kind.REGULAR, -1, false, 1)),
            List.of(),
            Set.of(),
            10,
            1);
    private static final RowImage ROW = new RowImage(
            PartitionKey.of(List.of(ByteString.utf8("XL"))),
            List.of(ByteString.ofLong(1000)),
            Map.of(
                    "total", ByteString.wrap(new byte[] {1, 0}),
                    "items", ValueParts.join(ITEMS, List.of(ByteString.utf8("tea"), ByteString.ofInt(2)))));

    private static EncodedRecord write(MemoryRegistry registry) {
        return new RowWriter(registry, "cdc", TOPIC, TABLE).write(new RowEvent(null, ROW, Cause.WRITE, 5), 7, 9);
    }

    @Test
    void theRowReadsBackAndKeepsItsKeyBytes() throws IOException {
        if (System.getProperty("sample") != null) {
            MemoryRegistry fresh = new MemoryRegistry();
            EncodedRecord event = write(fresh);
            Files.write(
                    Files.createDirectories(SAMPLES).resolve(System.getProperty("sample") + ".txt"),
                    List.of(
                            fresh.schema(0).toString(),
                            fresh.schema(1).toString(),
                            HEX.formatHex(event.key()),
                            HEX.formatHex(event.value())));
        }
        List<String> sample = Files.readAllLines(SAMPLES.resolve("0.1.0.txt"));
        MemoryRegistry registry = new MemoryRegistry();
        registry.register(TOPIC + "-value", new Schema.Parser().parse(sample.get(0)));
        registry.register(TOPIC + "-key", new Schema.Parser().parse(sample.get(1)));

        assertThat(new RowReader(registry).read(HEX.parseHex(sample.get(3))))
                .isEqualTo(new RowReader.Read(TABLE, ROW, false, 7, "write", 5));
        assertThat(HEX.formatHex(write(registry).key())).isEqualTo(sample.get(2));
    }
}
