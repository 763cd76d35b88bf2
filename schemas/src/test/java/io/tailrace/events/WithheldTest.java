package io.tailrace.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class WithheldTest {
    private static final CqlType MAP = new CqlType.MapOf(NativeType.INT, NativeType.BLOB, false);
    private static final TableDefinition TABLE = new TableDefinition(
            new TableName("k", "t"),
            new UUID(1, 1),
            List.of(
                    new Column("p", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("small", NativeType.BLOB, Column.Kind.REGULAR, -1, false, 1),
                    new Column("large", NativeType.BLOB, Column.Kind.REGULAR, -1, false, 1),
                    new Column("id", NativeType.UUID, Column.Kind.REGULAR, -1, false, 1),
                    new Column("parts", MAP, Column.Kind.REGULAR, -1, false, 1)),
            List.of(),
            Set.of(),
            0,
            1);

    private static Cell cell(long timestamp, int bytes) {
        return Cell.live(timestamp, ByteString.wrap(new byte[bytes]));
    }

    private static Row row(Map<String, ColumnData> columns) {
        return new Row(null, Deletion.NONE, columns);
    }

    /** Each key's element is written at that timestamp. */
    private static Row parts(Deletion deletion, int... keys) {
        return row(Map.of(
                "parts",
                Elements.of(
                        MAP,
                        deletion,
                        IntStream.of(keys)
                                .mapToObj(key -> new Elements.Element(ByteString.ofInt(key), cell(key, 1000)))
                                .toList())));
    }

    private static boolean isWithheld(Row... rows) {
        Row merged = Stream.of(rows).reduce(Row.EMPTY, Row::merge);
        return Withheld.anyIn(Withheld.settle(merged, TABLE).columns().keySet());
    }

    @Test
    void aStandInCarriesTheSmallColumnsAndMarksTheLargeUntilTheChangeItselfComes() {
        MemoryRegistry registry = new MemoryRegistry();
        ChangeWriter writer = new ChangeWriter(registry, "cdc", "cdc.k.t", TABLE);
        Origin origin = new Origin("cluster", "node", "file", 0, 1, false);
        Row whole = row(Map.of("small", cell(5, 500), "large", cell(5, 5000)));
        Change change =
                new Change.RowChange(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), whole, Row.EMPTY);
        Function<Change, EncodedRecord> encode = each -> writer.write(each, origin, 0);

        ProducerRecord<byte[], byte[]> record = StandIn.of(
                        change, encode, encode.apply(change).size(), 4000, 9000)
                .record("cdc.k.t", 0);
        ChangeEvent read =
                StandIn.restore(new ChangeReader(registry).read(record.value()), StandIn.marksIn(record.headers()));
        Row standIn = ((Change.RowChange) read.change()).row();

        assertThat(standIn.columns()).containsEntry("small", cell(5, 500));
        assertThat(isWithheld(standIn, row(Map.of("large", cell(4, 1), "small", cell(9, 1)))))
                .isTrue();
        assertThat(isWithheld(standIn, row(Map.of("large", cell(6, 1))))).isFalse();
        assertThat(isWithheld(standIn, new Row(null, new Deletion(5, 9), Map.of())))
                .isFalse();
        assertThat(Withheld.settle(whole.merge(standIn), TABLE)).isEqualTo(whole);
    }

    @Test
    void aValueThatDoesNotFitItsTypeIsWithheldUntilItIsWrittenAgain() {
        MemoryRegistry registry = new MemoryRegistry();
        ChangeWriter writer = new ChangeWriter(registry, "cdc", "cdc.k.t", TABLE);
        Function<Change, EncodedRecord> encode = each -> writer.write(each, new Origin("", "", "", 0, 1, false), 0);
        Row whole = row(Map.of("small", cell(5, 1), "large", cell(5, 5000), "id", cell(5, 3)));
        Change change =
                new Change.RowChange(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), whole, Row.EMPTY);

        StandIn sent = StandIn.ofMisfit(change, encode, 4000, 9000);
        ChangeEvent read =
                StandIn.restore(new ChangeReader(registry).read(sent.event().value()), sent.marks());
        Row standIn = ((Change.RowChange) read.change()).row();

        assertThat(standIn.columns()).containsEntry("small", cell(5, 1));
        assertThat(isWithheld(standIn, row(Map.of("large", cell(6, 1))))).isTrue();
        assertThat(isWithheld(standIn, row(Map.of("id", cell(6, 16))))).isTrue();
        assertThat(isWithheld(standIn, row(Map.of("large", cell(6, 1), "id", cell(6, 16)))))
                .isFalse();
        Change badKey = new Change.RowChange(
                PartitionKey.of(List.of(ByteString.wrap(new byte[3]))), List.of(), whole, Row.EMPTY);
        assertThat(StandIn.ofMisfit(badKey, encode, 4000, 9000)).isNull();
    }

    @Test
    void aCollectionIsWithheldUntilAllOfItComesOrItIsOverwritten() {
        Row whole = parts(Deletion.NONE, 1, 2, 3);
        Row shed = Withheld.shed(whole, 1, 9);
        assertThat(isWithheld(shed, parts(Deletion.NONE, 3, 4, 5, 6))).isTrue();
        assertThat(isWithheld(shed, parts(new Deletion(2, 9), 4))).isTrue();
        assertThat(isWithheld(shed, parts(new Deletion(3, 9), 4))).isFalse();
        assertThat(isWithheld(shed, whole)).isFalse();
    }
}
