package io.tailrace.core.types;

import static io.tailrace.core.types.Values.decimal;
import static io.tailrace.core.types.Values.hex;
import static io.tailrace.core.types.Values.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SortKeyTest {
    @Test
    void scalarsSortAsInCassandra() {
        assertRising("blob", "", "00", "0000", "0001", "01", "7f", "80", "ff", "ff00");
        assertRising("int", "", "80000000", "ffffffff", "00000000", "00000080", "7fffffff");
        assertRising("tinyint", "80", "ff", "00", "7f");
        assertRising("boolean", "", "00", "01");
        assertRising("date", "00000000", "7fffffff", "80000000", "ffffffff");
        assertRising("varint", "", "feff", "ff00", "80", "ff", "00", "7f", "0080", "010000");
        assertRising("float", "", "ff800000", "bf800000", "80000000", "00000000", "3f800000", "7f800000", "7fc00000");
    }

    @Test
    void timeUuidsSortByTimeThenBySignedBytes() {
        assertRising(
                "timeuuid",
                "ffffffff-0000-1000-0000-000000000000",
                "00000000-0001-1000-8000-000000000000",
                "00000000-0001-1000-0080-000000000000",
                "00000000-0001-1000-0000-000000000000",
                "00000000-0000-1001-0000-000000000000");
    }

    @Test
    void uuidsSortByVersionThenUnsigned() {
        assertRising(
                "uuid",
                "ffffffff-0000-1000-0000-000000000000",
                "00000000-0001-1000-0000-000000000000",
                "00000000-0001-1000-8000-000000000000",
                "00000000-0000-4000-0000-000000000000",
                "80000000-0000-4000-0000-000000000000");
    }

    @Test
    void compoundValuesSortPartByPart() {
        assertRising(
                "tuple<tinyint, tinyint>",
                "",
                "ffffffff",
                "ffffffff-0000000101",
                "00000000",
                "00000001ff",
                "00000001ff-0000000100",
                "0000000100");
        assertRising(
                "frozen<list<tinyint>>",
                "",
                "00000000",
                "00000001-00000001ff",
                "00000002-00000001ff-0000000180",
                "00000001-0000000100");
    }

    @Test
    void spellingsOfOneKeyAreEqual() {
        assertThat(SortKey.of(NativeType.DECIMAL, decimal("1.0")))
                .isEqualTo(SortKey.of(NativeType.DECIMAL, decimal("1.00")));
        assertThat(SortKey.of(NativeType.VARINT, hex("0001"))).isEqualTo(SortKey.of(NativeType.VARINT, hex("01")));
        CqlType pair = type("tuple<tinyint, int>");
        assertThat(SortKey.of(pair, hex("0000000101-ffffffff"))).isEqualTo(SortKey.of(pair, hex("0000000101")));
    }

    @Property(seed = "1")
    void decimalsSortByValue(@ForAll short a, @ForAll byte aScale, @ForAll short b, @ForAll byte bScale) {
        BigDecimal left = BigDecimal.valueOf(a, aScale % 4);
        BigDecimal right = BigDecimal.valueOf(b, bScale % 4);
        int order = SortKey.of(NativeType.DECIMAL, decimal(left.toString()))
                .compareTo(SortKey.of(NativeType.DECIMAL, decimal(right.toString())));
        assertThat(Integer.signum(order)).isEqualTo(left.compareTo(right));
    }

    @Test
    void aDescendingColumnTurnsItsOrderAroundAndPrefixesEncloseTheirRows() {
        List<Column> columns = List.of(
                new Column("a", NativeType.BLOB, Column.Kind.CLUSTERING, 0, true, 1),
                new Column("b", NativeType.BLOB, Column.Kind.CLUSTERING, 1, false, 1));
        assertThat(List.of(
                        SortKey.ofClustering(columns, List.of()),
                        SortKey.ofClustering(columns, List.of(hex("0100"), hex("ff"))),
                        SortKey.ofClustering(columns, List.of(hex("01"))),
                        SortKey.ofClustering(columns, List.of(hex("01"), hex(""))),
                        SortKey.ofClustering(columns, List.of(hex("01"), hex("ff"))),
                        SortKey.afterClustering(columns, List.of(hex("01"))),
                        SortKey.ofClustering(columns, List.of(hex(""), hex(""))),
                        SortKey.afterClustering(columns, List.of())))
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aValueWithAFieldThatItsTypeLacksHasNoKnownPlace() {
        assertThatThrownBy(() -> SortKey.of(type("tuple<tinyint>"), hex("0000000101-0000000101")))
                .isInstanceOf(UnknownFieldException.class);
    }

    private static void assertRising(String cql, String... values) {
        assertThat(Stream.of(values)
                        .map(value -> SortKey.of(type(cql), hex(value)))
                        .toList())
                .as(cql)
                .isSorted()
                .doesNotHaveDuplicates();
    }
}
