package io.tailrace.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ComparisonTest {
    /** A type, a CQL literal, the same value as a sink's JSON, and a value that is nearly the same. */
    static Stream<Arguments> values() {
        DataType pair = DataTypes.tupleOf(DataTypes.TIME, DataTypes.BLOB);
        return Stream.of(
                Arguments.of(DataTypes.TEXT, "'null'", "\"null\"", "null"),
                Arguments.of(DataTypes.BIGINT, "9007199254740993", "9007199254740993", "9007199254740992"),
                Arguments.of(DataTypes.DECIMAL, "1.10", "1.1", "1.10000000000000000001"),
                Arguments.of(DataTypes.FLOAT, "0.1", "0.1", "0.10000001"),
                Arguments.of(DataTypes.DOUBLE, "NaN", "\"NaN\"", "\"Infinity\""),
                Arguments.of(DataTypes.BLOB, "0xcafe", "\"\\\\xcafe\"", "\"yv8=\""),
                Arguments.of(DataTypes.INET, "'2001:db8:0:0:0:0:0:1'", "\"2001:db8::1\"", "\"2001:db8::2\""),
                Arguments.of(
                        DataTypes.TIMESTAMP,
                        "-62167219200000",
                        "\"0001-01-01T00:00:00+00:00 BC\"",
                        "\"0001-01-01T00:00:00Z\""),
                Arguments.of(DataTypes.TIME, "'01:02:03.000004005'", "\"01:02:03.000004\"", "\"01:02:03\""),
                Arguments.of(DataTypes.DURATION, "-14mo2d3h", "\"P-1Y-2M-2DT-3H\"", "\"-P14M2DT3M\""),
                Arguments.of(DataTypes.listOf(DataTypes.INT), "[1,2]", "[1,2]", "[2,1]"),
                Arguments.of(DataTypes.frozenSetOf(DataTypes.INT), "{}", "[]", "null"),
                Arguments.of(DataTypes.listOf(DataTypes.TEXT), "['a'', ''b']", "[\"a', 'b\"]", "[\"a\",\"b\"]"),
                Arguments.of(
                        pair,
                        "('00:00:00.000000001',0xcafe)",
                        "[\"00:00:00.000000001\",\"yv4=\"]",
                        "[\"00:00\",\"yv4=\"]"),
                Arguments.of(
                        DataTypes.mapOf(DataTypes.frozenListOf(DataTypes.INT), DataTypes.BOOLEAN),
                        "{[1]:true,[2]:false}",
                        "{\"[2]\":false,\"[1]\":true}",
                        "{\"[1]\":false,\"[2]\":true}"));
    }

    @ParameterizedTest
    @MethodSource("values")
    void tellsEqualValuesFromNearlyEqualOnes(DataType type, String cql, String same, String other) {
        String source = Literals.inPostgres(
                new TableContents.Column("c", type, false),
                CodecRegistry.DEFAULT.codecFor(type).parse(cql));

        assertThat(fromJson(type, same)).isEqualTo(source);
        assertThat(fromJson(type, other)).isNotEqualTo(source);
    }

    @Test
    void onlyPostgresMayLoseNanoseconds() {
        TableContents.Column column = new TableContents.Column("c", DataTypes.TIME, false);
        LocalTime time = LocalTime.ofNanoOfDay(1_001);

        assertThat(new PostgresComparer("").expected(column, time)).isEqualTo("00:00:00.000001");
        assertThat(new RedisComparer("").expected(column, time)).isEqualTo("00:00:00.000001001");
    }

    @Test
    void refusesJsonOfAnotherType() {
        assertThatThrownBy(() -> fromJson(DataTypes.INT, "\"1\"")).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> fromJson(DataTypes.TEXT, "1")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void findsMissingSurplusAndRepeatedRowsInAnyOrder() {
        assertThat(pair(table("1", "2"), table("2", "1")).isEqual()).isTrue();
        assertThat(pair(table("1"), table("1", "1")).isEqual()).isFalse();
        assertThat(pair(table("1", "2"), table("3", "1")).differences())
                .containsExactly("k.t in Redis lacks id=2", "k.t in Redis should not hold id=3");
    }

    private static TablePair pair(TableContents source, TableContents sink) {
        return new TablePair("Redis", "k:t:*", source, sink, 0, "");
    }

    private static String fromJson(DataType type, String json) {
        return Literals.exact(type, SinkJson.read(type, SinkJson.parse(json)));
    }

    private static TableContents table(String... ids) {
        List<TableContents.Column> columns = List.of(new TableContents.Column("id", DataTypes.INT, true));
        return new TableContents(
                new TableContents.Name("k", "t"),
                columns,
                Stream.of(ids).map(List::of).toList());
    }
}
