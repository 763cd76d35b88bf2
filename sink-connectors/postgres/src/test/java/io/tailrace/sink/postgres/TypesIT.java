package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.date;
import static io.tailrace.sink.contract.Cql.list;
import static io.tailrace.sink.contract.Cql.map;
import static io.tailrace.sink.contract.Cql.timestamp;
import static io.tailrace.sink.contract.Cql.tuple;
import static io.tailrace.sink.contract.Cql.type;
import static io.tailrace.sink.contract.Cql.udt;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TypesIT extends PostgresTestBase {
    private static final String UUID = "123e4567-e89b-42d3-a456-426614174000";

    record Case(Supplier<SchemaBuilder> type, Object value, String postgresType, String text) {
        static Case of(String type, Object value, String postgresType, String text) {
            return new Case(() -> Cql.type(type), value, postgresType, text);
        }
    }

    static Stream<Case> scalars() {
        String timestamptz = "timestamp with time zone";
        return Stream.of(
                Case.of("ascii", "", "text", ""),
                Case.of("text", "NULL", "text", "NULL"),
                Case.of("text", "it's \"日本🙂\", \\ {?}; --\n", "text", "it's \"日本🙂\", \\ {?}; --\n"),
                Case.of("tinyint", Byte.MIN_VALUE, "smallint", "-128"),
                Case.of("smallint", Short.MIN_VALUE, "smallint", "-32768"),
                Case.of("int", Integer.MIN_VALUE, "integer", "-2147483648"),
                Case.of("bigint", Long.MIN_VALUE, "bigint", "-9223372036854775808"),
                Case.of("counter", Long.MAX_VALUE, "bigint", "9223372036854775807"),
                Case.of("varint", new BigDecimal("9".repeat(100)), "numeric", "9".repeat(100)),
                Case.of("decimal", new BigDecimal("-1.50E-20"), "numeric", "-0.0000000000000000000150"),
                Case.of("decimal", new BigDecimal("1E+131071"), "numeric", "1" + "0".repeat(131_071)),
                Case.of("float", Float.NaN, "real", "NaN"),
                Case.of("float", Float.MIN_VALUE, "real", "1e-45"),
                Case.of("float", Float.MAX_VALUE, "real", "3.4028235e+38"),
                Case.of("double", Double.NEGATIVE_INFINITY, "double precision", "-Infinity"),
                Case.of("double", Double.MIN_VALUE, "double precision", "5e-324"),
                Case.of("double", -0.0, "double precision", "-0"),
                Case.of("boolean", false, "boolean", "false"),
                Case.of("blob", ByteBuffer.wrap(new byte[] {0, -1}), "bytea", "\\x00ff"),
                Case.of("blob", new byte[0], "bytea", "\\x"),
                Case.of("uuid", UUID, "uuid", UUID),
                Case.of("timeuuid", UUID, "uuid", UUID),
                Case.of("inet", "2001:db8::1", "inet", "2001:db8::1/128"),
                Case.of("timestamp", timestamp("1969-12-31T23:59:59.999Z"), timestamptz, "1969-12-31 23:59:59.999+00"),
                Case.of("timestamp", timestamp("-4713-11-24T00:00:00Z"), timestamptz, "4714-11-24 00:00:00+00 BC"),
                Case.of("timestamp", timestamp("+294276-12-31T23:59:59Z"), timestamptz, "294276-12-31 23:59:59+00"),
                Case.of("timestamp", timestamp("+292278994-08-17T07:12:55.807Z"), timestamptz, "infinity"),
                Case.of("date", date("-5877641-06-23"), "date", "-infinity"),
                Case.of("date", date("0000-02-29"), "date", "0001-02-29 BC"),
                Case.of("date", date("0012-01-02"), "date", "0012-01-02"),
                Case.of("date", date("1582-10-10"), "date", "1582-10-10"),
                Case.of("date", date("+5874897-12-31"), "date", "5874897-12-31"));
    }

    static Stream<Case> composites() {
        return Stream.of(
                new Case(() -> list(type("int")), List.of(), "integer[]", "{}"),
                new Case(() -> list(type("float")), Arrays.asList(0.25f, null), "real[]", "{0.25,NULL}"),
                new Case(() -> list(list(type("int"))), List.of(List.of(1), List.of()), "jsonb", "[[1], []]"),
                new Case(() -> map(type("int"), type("double")), Map.of(1, Double.NaN), "jsonb", "{\"1\": \"NaN\"}"),
                new Case(
                        () -> map(list(type("text")), type("blob")),
                        Map.of(List.of("a"), new byte[] {-1}),
                        "jsonb",
                        "{\"[\\\"a\\\"]\": \"/w==\"}"),
                new Case(
                        () -> tuple(type("decimal"), type("date"), type("time"), type("int")),
                        List.of(new BigDecimal("1.10"), date("2024-02-29"), 1L),
                        "jsonb",
                        "[1.10, \"2024-02-29\", \"00:00:00.000000001\", null]"),
                new Case(
                        () -> udt(type("timestamp"), type("duration")),
                        List.of(timestamp("2024-02-29T12:00:00Z"), List.of(-1, -2, -1_500_000_000L)),
                        "jsonb",
                        "{\"part 1\": \"2024-02-29T12:00:00Z\", \"part 2\": \"-P1M2DT1.5S\"}"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource({"scalars", "composites"})
    void holdsTheValueAsKeyAndAsColumnAndFindsItAgain(Case given) {
        Events events = events().key("k", given.type().get(), 1)
                .column("v", given.type().get(), 1);
        Sink sink = sink();

        sink.put(events.upsert(1, given.value(), null));
        sink.put(events.upsert(2, given.value(), given.value()));

        assertThat(columns()).endsWith("k|" + given.postgresType(), "v|" + given.postgresType());
        assertThat(rows("k::text, v::text")).containsExactly(given.text() + "|" + given.text());
        sink.put(events.tombstone(3, given.value()));
        assertThat(rows("1")).isEmpty();
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("scalars")
    void holdsTheValueInAnArray(Case given) {
        sink().put(events().key("k", "int")
                .column("v", list(given.type().get()), 1)
                .upsert(1, 1, List.of(given.value())));

        assertThat(rows("v[1]::text, cardinality(v)")).containsExactly(given.text() + "|1");
    }

    @Test
    void keepsNanosecondsInAKeyAndCutsThemOffElsewhere() {
        Events events = events().key("k", "time").column("v", "time");
        long last = 86_399_999_999_999L;

        sink().put(events.upsert(1, last - 1, 0L), events.upsert(1, last, last));

        assertThat(rows("k, v::text")).containsExactly((last - 1) + "|00:00:00", last + "|23:59:59.999999");
    }

    @Test
    void holdsDurationsToTheMicrosecond() {
        Events events = events().key("k", "int").column("v", "duration");

        sink().put(
                        events.upsert(1, 1, List.of(-14, 0, -1_000L)),
                        events.upsert(1, 2, List.of(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE)),
                        events.upsert(1, 3, List.of(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE)));

        assertThat(rows("k, v::text"))
                .containsExactly(
                        "1|P-1Y-2MT-0.000001S",
                        "2|P178956970Y7M2147483647DT2562047H47M16.854775S",
                        "3|P-178956970Y-8M-2147483648DT-2562047H-47M-16.854776S");
    }

    @Test
    void findsAKeyAgainAfterItsUserTypeGainsAField() {
        Events old = events().key("p", "int").key("k", udt(type("int")), 1).column("v", "int");
        Events wider = events().key("p", "int")
                .key("k", udt(type("int"), type("int")), 2)
                .column("v", "int");
        Sink sink = sink();

        sink.put(old.upsert(1, 0, List.of(7), 1));
        sink.put(wider.upsert(2, 0, List.of(7), 2), wider.upsert(2, 0, List.of(7, 8), 3));

        assertThat(rows("v, k")).containsExactly("2|{\"part 1\": 7}", "3|{\"part 1\": 7, \"part 2\": 8}");
    }
}
