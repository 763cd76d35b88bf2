package io.tailrace.scylla.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotRowsTest {
    private static final long SECOND = 1_700_000_000;
    private static final long DEFINED = 5;
    private static final CqlType SET = new CqlType.SetOf(NativeType.INT, false);
    private static final TableDefinition TABLE = new TableDefinition(
            new TableName("k", "t"),
            new UUID(0, 0),
            List.of(
                    column("pk", NativeType.INT, Column.Kind.PARTITION_KEY),
                    column("a", NativeType.INT, Column.Kind.REGULAR),
                    column("b", NativeType.INT, Column.Kind.REGULAR),
                    column("s", SET, Column.Kind.REGULAR)),
            List.of(),
            Set.of(),
            0,
            0);

    private static Column column(String name, CqlType type, Column.Kind kind) {
        return new Column(name, type, kind, kind == Column.Kind.REGULAR ? -1 : 0, false, DEFINED);
    }

    /** Column a is the older, with 10 s left; b has 20 s. */
    private static Row read(int defaultTtl) {
        ByteString one = ByteString.ofInt(1);
        return new SnapshotRows(TABLE, SECOND * 1000, defaultTtl)
                .toChange(
                        List.of(
                                one,
                                one,
                                ByteString.ofLong(100),
                                ByteString.ofInt(10),
                                one,
                                ByteString.ofLong(200),
                                ByteString.ofInt(20),
                                ValueParts.join(SET, List.of(one))),
                        SECOND)
                .row();
    }

    @Test
    void cellsKeepTheirTimesAndTheRestIsOlderThanTheLog() {
        Row row = read(0);

        assertThat(row.columns().get("b")).isEqualTo(new Cell(200, 20, SECOND + 20, ByteString.ofInt(1)));
        assertThat(row.marker()).isEqualTo(new Cell(DEFINED, 10, SECOND + 10, ByteString.EMPTY));
        assertThat(row.columns().get("s").maxTimestamp()).isEqualTo(DEFINED);
    }

    @Test
    void rowsOfOneTokenAreParkedUnderDifferentNames() {
        // "Aa" and "BB" have one hash code.
        assertThat(List.of(
                        place("p", "Aa"),
                        place("p", "BB"),
                        place("q", "Aa"),
                        place("p", "A", "a"),
                        place("p"),
                        place("p", "")))
                .doesNotHaveDuplicates()
                .contains(place("p", "Aa"));
    }

    private static String place(String partition, String... clustering) {
        return SnapshotRows.place(
                7,
                new Change.RowChange(
                        PartitionKey.of(List.of(ByteString.utf8(partition))),
                        clustering.length == 0
                                ? null
                                : Stream.of(clustering).map(ByteString::utf8).toList(),
                        Row.EMPTY,
                        Row.EMPTY));
    }

    @Test
    void elementsExpireOnlyUnderADefaultTtl() {
        assertThat(read(0).columns().get("s").firstDeath()).isEqualTo(Cell.NEVER);
        assertThat(read(60).columns().get("s").firstDeath()).isEqualTo(SECOND + 20);
    }
}
