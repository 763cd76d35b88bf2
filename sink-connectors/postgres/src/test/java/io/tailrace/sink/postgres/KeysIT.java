package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.list;
import static io.tailrace.sink.contract.Cql.map;
import static io.tailrace.sink.contract.Cql.tuple;
import static io.tailrace.sink.contract.Cql.type;
import static io.tailrace.sink.contract.Cql.udt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.contract.Events;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Different keys never share a row, and deleting one never removes the other. */
class KeysIT extends PostgresTestBase {
    record Pair(Supplier<SchemaBuilder> type, boolean inPartitionKey, Object one, Object other) {}

    static Stream<Pair> pairs() {
        BigDecimal stripped = new BigDecimal("7E+3");
        BigDecimal written = new BigDecimal("7000");
        return Stream.of(
                new Pair(() -> type("decimal"), true, stripped, written),
                new Pair(() -> type("decimal"), true, stripped, new BigDecimal("7.0E+3")),
                new Pair(() -> type("decimal"), true, new BigDecimal("1.0"), new BigDecimal("1.00")),
                new Pair(() -> type("double"), false, 0.0, -0.0),
                new Pair(() -> type("double"), true, Double.NaN, Double.longBitsToDouble(0xfff8000000000000L)),
                new Pair(() -> type("float"), true, Float.NaN, Float.POSITIVE_INFINITY),
                new Pair(() -> list(type("float")), false, List.of(0f), List.of(-0f)),
                new Pair(() -> list(type("decimal")), true, List.of(stripped), List.of(written)),
                new Pair(() -> udt(type("double")), false, List.of(0.0), List.of(-0.0)),
                new Pair(() -> tuple(type("decimal")), true, List.of(BigDecimal.ONE), List.of(new BigDecimal("1.0"))),
                new Pair(() -> map(type("text"), type("float")), false, Map.of("a", 0f), Map.of("a", -0f)),
                new Pair(() -> type("inet"), true, "192.0.2.1", "::ffff:c000:201"),
                new Pair(() -> type("timestamp"), true, at(Long.MAX_VALUE), at(Long.MIN_VALUE)));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("pairs")
    void bothAreHeldInAnyOrderAndFoundAgain(Pair pair) {
        Events events = pair.inPartitionKey()
                ? events().key("k", pair.type().get(), 1).key("n", "int").column("v", "text")
                : events().key("n", "int").key("k", pair.type().get(), 1).column("v", "text");
        Function<Object, Object[]> key = k -> pair.inPartitionKey() ? new Object[] {k, 1} : new Object[] {1, k};
        for (List<Object> order : List.of(List.of(pair.one(), pair.other()), List.of(pair.other(), pair.one()))) {
            sql("DROP SCHEMA IF EXISTS " + keyspace + " CASCADE");
            Object[] first = key.apply(order.get(0));
            Object[] second = key.apply(order.get(1));
            SinkRecord[] both = {
                events.upsert(2, second[0], second[1], "second"), events.upsert(3, first[0], first[1], "first")
            };

            write(settings(), events.upsert(1, first[0], first[1], "old"));
            write(settings(), both[0]);
            write(settings(), both[1]);

            assertThat(rows("v")).containsExactly("first", "second");
            try (PostgresReader reader = new PostgresReader(settings())) {
                List<RowComparison> held = reader.compare(read(both));
                assertThat(held)
                        .allMatch(row -> row.isWhole() && row.differing().isEmpty());
                assertThat(held.stream()
                                .map(row -> reader.keyAt(
                                        read(both).get(0), row.addresses().get(0))))
                        .doesNotHaveDuplicates();
            }
            write(settings(), events.tombstone(4, first));
            assertThat(rows("v")).containsExactly("second");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mirror", "soft-delete", "history"})
    void oneBatchMayHoldThemAllBesideAStaticOnlyRow(String mode) {
        Events events = events().key("k", "decimal").key("c", "int");

        write(
                settings("mode", mode),
                Stream.of("7000", "7000.0", "7E+3")
                        .flatMap(k -> Stream.of(
                                events.upsert(1, new BigDecimal(k), 1), events.upsert(1, new BigDecimal(k), null)))
                        .toArray(SinkRecord[]::new));

        assertThat(rows("DISTINCT __key_spelling")).containsExactlyInAnyOrder("(7000)", "(7000.0)", "[\"7E+3\",null]");
        assertThat(rows("count(*)")).containsExactly("6");
    }

    @Test
    void aPartThatPostgresRespellsHidesNoDifferenceInAnother() {
        Events events = events().key("k", "decimal").key("c", "double").column("v", "text");
        BigDecimal stripped = new BigDecimal("7E+3");

        write(settings(), events.upsert(1, stripped, 0.0, "first"));
        write(settings(), events.upsert(2, stripped, -0.0, "second"));

        assertThat(rows("v")).containsExactly("first", "second");
    }

    @Test
    void aTextKeyIsNotCutToItsColumnsLength() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k varchar(3) PRIMARY KEY)");
        Events events = events().key("k", "text").column("v", "text");
        write(settings(), events.upsert(1, "abc", "first"));

        assertThat(refusals(settings(), events.upsert(2, "abc ", "second"))).hasSize(1);
        write(settings(), events.tombstone(3, "abc "));
        assertThat(rows("v")).containsExactly("first");
    }

    @Test
    void keysThatDoNotMeetLeaveThePrimaryKeyAlone() {
        Events events = events().key("k", "decimal");

        write(settings(), events.upsert(1, new BigDecimal("19.90")), events.upsert(1, new BigDecimal("7000")));

        assertThat(columns()).containsExactly("k|numeric");
    }

    @Test
    void theDeleteOfAKeyThatNeverCameSparesItsLookalike() {
        Events events = events().key("k", "decimal");
        write(settings(), events.upsert(1, new BigDecimal("7000")));

        write(settings(), events.tombstone(2, new BigDecimal("7E+3")));

        assertThat(rows("k")).containsExactly("7000");
    }

    @Test
    void aRowOfTheFirstFormatGetsItsSpellingFromAReplay() {
        Events events = events().key("k", "decimal").column("v", "text");
        Map<String, String> soft = settings("mode", "soft-delete");
        write(soft, events.upsert(1, new BigDecimal("7000"), "stripped"));
        sql("UPDATE " + keyspace + ".__tailrace_layouts SET format = 1,"
                + " layout = layout::jsonb - 'form' - 'omitted' - 'exclusions'");

        write(soft, events.upsert(1, new BigDecimal("7E+3"), "stripped"));
        write(soft, events.upsert(2, new BigDecimal("7000"), "written out"));

        assertThat(rows("v, __key_spelling")).containsExactly("stripped|[\"7E+3\"]", "written out|(7000)");
    }

    @ParameterizedTest
    @CsvSource({"numeric, 7E+3, 7000", "'numeric(9, 2)', 1.0, 1.00"})
    void aUsersKeyIsNeverChangedSoTheSecondIsRefused(String column, BigDecimal first, BigDecimal second) {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k " + column + " PRIMARY KEY)");
        Events events = events().key("k", "decimal").column("v", "text");
        write(settings(), events.upsert(1, first, "first"));

        assertThat(refusals(settings(), events.upsert(2, second, "second")))
                .singleElement()
                .asString()
                .contains("another row's");
        write(settings(), events.tombstone(3, second));
        assertThat(rows("v")).containsExactly("first");

        write(settings(), events.tombstone(4, first));
        assertThat(rows("v")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "integer, 01, 1",
        "char(3), 'a ', a",
        "text COLLATE KS.caseless, A, a",
        "uuid, A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    })
    void twoTextsThatAUsersColumnReadsAlikeDoNotShareARow(String column, String first, String second) {
        sql("CREATE SCHEMA " + keyspace + "; CREATE COLLATION " + keyspace
                + ".caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false)");
        sql("CREATE TABLE " + table + " (k " + column.replace("KS", keyspace) + " PRIMARY KEY)");
        Events events = events().key("k", "text").column("v", "text");
        write(settings(), events.upsert(1, first, "first"));

        assertThat(refusals(settings(), events.upsert(2, second, "second")))
                .singleElement()
                .asString()
                .contains("another row's");
        write(settings(), events.tombstone(3, second));
        assertThat(rows("v")).containsExactly("first");

        write(settings(), events.tombstone(4, first));
        assertThat(rows("v")).isEmpty();
    }

    @Test
    void aTableThatMayNotBeAlteredWaitsForTheColumnThatTellsKeysApart() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table
                + " (k numeric(9, 2) PRIMARY KEY, v text, __row_version bigint)");
        Events events = events().key("k", "decimal").column("v", "text");
        Map<String, String> fixed = settings("add.columns", "false");
        SinkRecord first = events.upsert(1, new BigDecimal("1.0"), "first");

        Throwable blocked = catchThrowable(() -> write(fixed, first));
        assertThat(blocked).isInstanceOf(TableBlockedException.class);
        sql(blocked.getMessage().replaceFirst(".*or run: (.*)\\.", "$1"));
        write(fixed, first);

        assertThat(refusals(fixed, events.upsert(2, new BigDecimal("1.00"), "second")))
                .hasSize(1);
        write(fixed, events.tombstone(3, new BigDecimal("1.00")));
        assertThat(rows("v")).containsExactly("first");
    }

    @Test
    void wholeNumbersAndTextAsItCameNeedNoSuchColumn() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table
                + " (k bigint, c varchar(9), __row_version bigint, PRIMARY KEY (k, c))");

        write(
                settings("add.columns", "false"),
                events().key("k", "varint").key("c", "text").upsert(1, BigDecimal.TEN, "a"));

        assertThat(rows("k, c")).containsExactly("10|a");
    }

    @ParameterizedTest(name = "in a list: {0}")
    @ValueSource(booleans = {false, true})
    void aTextColumnHoldsDifferentNaNs(boolean inList) {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k text PRIMARY KEY)");
        Events events = events().key("k", inList ? list(type("double")) : type("double"), 1)
                .column("v", "text");
        Function<Double, Object> key = number -> inList ? List.of(1.5, number) : number;
        Object other = key.apply(Double.longBitsToDouble(0xfff8000000000000L));
        SinkRecord[] both = {events.upsert(1, key.apply(Double.NaN), "usual"), events.upsert(2, other, "other")};

        write(settings(), both[0]);
        write(settings(), both[1]);

        assertThat(rows("v")).containsExactly("other", "usual");
        try (PostgresReader reader = new PostgresReader(settings())) {
            List<SinkEvent> wanted = read(both);
            assertThat(reader.compare(wanted))
                    .allMatch(row -> row.differing().isEmpty())
                    .map(row ->
                            reader.keyAt(wanted.get(0), row.addresses().get(0)).orElseThrow())
                    .doesNotHaveDuplicates();
        }
        write(settings(), events.tombstone(3, other));
        assertThat(rows("v")).containsExactly("usual");
    }

    @Test
    void aKeyThatAUsersColumnWouldRoundIsRefused() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k date PRIMARY KEY)");
        Events events = events().key("k", "timestamp").column("v", "text");
        write(settings(), events.upsert(1, at(0), "midnight"));

        assertThat(refusals(settings(), events.upsert(2, at(1), "later")))
                .singleElement()
                .asString()
                .contains("round");
        write(settings(), events.tombstone(3, at(1)));

        assertThat(rows("v")).containsExactly("midnight");
    }

    private static Date at(long millis) {
        return Date.from(Instant.ofEpochMilli(millis));
    }
}
