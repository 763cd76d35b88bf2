package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.list;
import static io.tailrace.sink.contract.Cql.map;
import static io.tailrace.sink.contract.Cql.type;
import static io.tailrace.sink.contract.Cql.udt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Harmless: a bad row stops no other and is never skipped in silence. An outage loses nothing. */
class FailuresIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text");

    static Stream<Arguments> valuesThatDoNotFit() {
        return Stream.of(
                Arguments.of(type("text"), "secret\0", "NUL"),
                Arguments.of(list(type("text")), List.of("secret\0"), "NUL"),
                Arguments.of(map(type("text"), type("int")), Map.of("secret\0", 1), "NUL"),
                Arguments.of(list(udt(type("text"))), List.of(List.of("secret\0")), "NUL"),
                Arguments.of(type("decimal"), new BigDecimal("1E+2000000000"), "digits"),
                Arguments.of(udt(type("decimal")), List.of(new BigDecimal("1E-16384")), "digits"),
                Arguments.of(type("date"), Cql.date("-4713-11-23"), "years"),
                Arguments.of(type("timestamp"), Cql.timestamp("+294277-01-01T00:00:00Z"), "years"),
                Arguments.of(type("time"), -1L, "within a day"));
    }

    @ParameterizedTest(name = "{index}: {2}")
    @MethodSource("valuesThatDoNotFit")
    void aValueThatDoesNotFitIsReportedAlone(SchemaBuilder type, Object value, String cause) {
        Events typed = events().key("k", "int").column("Odd", type, 1);
        SinkRecord bad = typed.upsert(1, 2, value);
        Sink sink = sinkWithDeadLetters();

        sink.put(typed.upsert(1, 1, null), bad, typed.upsert(1, 3, null));

        assertThat(rows("k")).containsExactly("1", "3");
        assertThat(sink.rejected).containsExactly(bad);
        assertThat(sink.reasons.get(0))
                .contains(table, "\"Odd\"", cause, "in Cassandra")
                .doesNotContain("secret");
    }

    @Test
    void anOversizedKeyIsReportedAloneAndItsDeleteIsHarmless() {
        Events blobs = events().key("k", "blob");
        byte[] large = new byte[5000];
        new Random(1).nextBytes(large);
        Sink sink = sinkWithDeadLetters();

        sink.put(IntStream.range(0, 20)
                .mapToObj(i -> blobs.upsert(1, (Object) (i == 13 ? large : new byte[i])))
                .toList());
        sink.put(blobs.tombstone(2, (Object) large));

        assertThat(rows("k")).hasSize(19);
        assertThat(sink.reasons).singleElement().asString().contains("(\"k\")", "2,704 bytes");
    }

    @Test
    void aRowThatBreaksSomeonesConstraintIsReportedWithoutItsValue() {
        Sink sink = sinkWithDeadLetters();
        sink.put(events.upsert(1, 1, "a"));
        sql("ALTER TABLE " + table + " ADD CONSTRAINT short CHECK (length(v) < 3)");

        sink.put(events.upsert(1, 2, "secret"), events.upsert(1, 3, "b"));

        assertThat(rows("v")).containsExactly("a", "b");
        assertThat(sink.reasons).singleElement().asString().contains("short").doesNotContain("secret");
    }

    @Test
    void aViewInTheWayOfANewTypeBlocksTheTableAndIsNamed() {
        write(settings(), events.upsert(1, 1, "a"));
        sql("CREATE VIEW " + keyspace + ".report AS SELECT v FROM " + table);
        SinkRecord retyped =
                events().key("k", "int").column("v", type("blob"), 2).upsert(2, 2, new byte[0]);

        assertThatThrownBy(() -> write(settings(), retyped))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContainingAll("column v", "depend", "view");
        assertThat(rows("v")).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource({"1, 1000, true", "1, 1600, false", "33, 0, false"})
    void aWideTableIsWrittenOrRefusedWithPostgresLimit(int keys, int values, boolean fits) {
        Events wide = events();
        IntStream.range(0, keys).forEach(i -> wide.key("k" + i, "int"));
        IntStream.range(0, values).forEach(i -> wide.column("v" + i, "int"));
        Sink sink = sinkWithDeadLetters();

        sink.put(wide.upsert(1, IntStream.range(0, keys + values).boxed().toArray()));

        if (fits) {
            assertThat(rows("v999")).containsExactly("1000");
        } else {
            assertThat(sink.reasons).singleElement().asString().containsAnyOf("1600 columns", "32 columns");
        }
    }

    @Test
    void aChangeTopicFailsTheTaskAndNamesTheRowTopic() {
        SinkRecord change = events().key("k", "int").asChanges().upsert(1, 1);

        assertThatThrownBy(() -> sinkWithDeadLetters().put(change)).hasMessageContaining("cdc-rows." + table);
    }

    @Test
    void recordsThatAreNoRowEventsAreReported() {
        SinkRecord headless = events.tombstone(1, 1);
        headless.headers().clear();
        Sink sink = sinkWithDeadLetters();

        sink.put(new SinkRecord("notes", 0, null, null, Schema.STRING_SCHEMA, "secret", 7), headless);

        assertThat(sink.reasons.get(0)).contains("offset 7 of notes-0", "AvroConverter");
        assertThat(sink.reasons.get(1)).contains("row_version header");
    }

    @Test
    void anOutageIsRetriedWithGrowingPausesAndLosesNothing() {
        sql("CREATE DATABASE " + keyspace);
        Sink sink = sink("connection.url", url(keyspace), "connection.user", keyspace, "retry.backoff.ms", "10000");
        sql("CREATE ROLE " + keyspace + " LOGIN; ALTER DATABASE " + keyspace + " OWNER TO " + keyspace);
        sink.put(events.upsert(1, 1, "before"));

        sql("ALTER ROLE " + keyspace + " CONNECTION LIMIT 0");
        sql("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '" + keyspace + "'");
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> sink.put(events.upsert(2, 2, "during"))).isInstanceOf(RetriableException.class);
        }
        sql("ALTER ROLE " + keyspace + " CONNECTION LIMIT -1");
        sink.put(events.upsert(2, 2, "during"));

        assertThat(sink.pauses).containsExactly(10_000L, 20_000L, 30_000L);
        assertThat(sql(keyspace, "SELECT v FROM " + table + " ORDER BY k")).containsExactly("before", "during");
    }

    @Test
    void aRefusedLoginIsRetriedUntilItWorks() {
        Sink sink = sink("connection.user", keyspace);

        assertThatThrownBy(() -> sink.put(events.upsert(1, 1, "a"))).isInstanceOf(RetriableException.class);
        assertThat(sink.note().blocked()).contains("refused the login", "connection.password");

        sql("CREATE ROLE " + keyspace + " LOGIN; CREATE SCHEMA " + keyspace + " AUTHORIZATION " + keyspace);
        sink.put(events.upsert(1, 1, "a"));
        assertThat(rows("v")).containsExactly("a");
    }

    @Test
    void aRoleNeedsOnlyItsOwnSchema() {
        sql("CREATE ROLE " + keyspace + " LOGIN");
        Map<String, String> role = settings("connection.user", keyspace);

        assertThatThrownBy(() -> write(role, events.upsert(1, 1, "a")))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContaining("permission denied");

        sql("CREATE SCHEMA " + keyspace + " AUTHORIZATION " + keyspace);
        sink("connection.user", keyspace).put(events.upsert(1, 1, "a"));
        assertThat(rows("v")).containsExactly("a");
    }
}
