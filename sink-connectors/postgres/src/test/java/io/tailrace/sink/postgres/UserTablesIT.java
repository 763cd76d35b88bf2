package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that the user made is written to, and nothing that it has is taken from it. */
class UserTablesIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text");

    @BeforeEach
    void createSchema() {
        sql("CREATE SCHEMA " + keyspace);
    }

    @Test
    void itsTypesDefaultsAndRowsStayAndWhatItLacksIsAdded() {
        sql("CREATE TYPE " + keyspace + ".mood AS ENUM ('ok', 'sad')");
        create("(k bigint PRIMARY KEY, v " + keyspace + ".mood NOT NULL, at timestamp, note text DEFAULT 'mine',"
                + " twice bigint GENERATED ALWAYS AS (k * 2) STORED)");
        sql("INSERT INTO " + table
                + " VALUES (1, 'sad', NULL, 'kept'), (2, 'sad', NULL, 'x'), (9, 'sad', NULL, 'alone')");
        Events wide = events.column("at", "timestamp").column("twice", "int").column("more", "int");

        sink().put(
                        wide.upsert(1, 1, "ok", Cql.timestamp("2024-01-01T00:00:00Z"), 0, 7),
                        wide.tombstone(1, 2),
                        wide.upsert(1, 3, "ok", null, 0, 8));

        assertThat(rows("k, v, at, note, twice, more"))
                .containsExactly("1|ok|2024-01-01 00:00:00|kept|2|7", "3|ok|null|mine|6|8", "9|sad|null|alone|18|null");
    }

    @Test
    void aColumnThatTheUserWidensTakesWholeValuesAtOnce() {
        create("(k int PRIMARY KEY, v real)");
        Events doubles = events().key("k", "int").column("v", "double");
        Sink sink = sink();
        sink.put(doubles.upsert(1, 1, 0.5));
        sql("ALTER TABLE " + table + " ALTER v TYPE double precision");
        sink.put(doubles.upsert(2, 1, 0.123456789012));

        assertThat(rows("v")).containsExactly("0.123456789012");
    }

    @Test
    void noSchemaChangeDropsRetypesOrRenamesItsColumns() {
        create("(k int PRIMARY KEY, v text, w text)");
        Sink sink = sink("drop.columns", "true");
        sink.put(events.column("w", "text").upsert(1, 1, "a", "b"));
        Events changed =
                events().key("id", type("int"), 2).column("v", type("int"), 3).dropped("w", 2);

        sink.put(changed.upsert(2, 1, 5));
        assertThat(columns()).containsExactly("k|integer", "v|text", "w|text");
        assertThat(rows("k, v, w")).containsExactly("1|5|null");

        sql("ALTER TABLE " + table + " RENAME k TO id");
        sink.put(changed.upsert(3, 1, 6));
        assertThat(rows("id, v")).containsExactly("1|6");
    }

    @Test
    void withoutAddColumnsItIsNeverAlteredAndNeedNotBeOwned() {
        create("(k int PRIMARY KEY)");
        sql("CREATE ROLE " + keyspace + " LOGIN; GRANT USAGE, CREATE ON SCHEMA " + keyspace + " TO " + keyspace
                + "; GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO " + keyspace);
        Sink sink = sinkWithDeadLetters("add.columns", "false", "connection.user", keyspace, "mode", "soft-delete");
        Throwable blocked = catchThrowable(() -> write(
                settings("add.columns", "false", "connection.user", keyspace, "mode", "soft-delete"),
                events.upsert(1, 1, "left out")));
        assertThat(blocked).isInstanceOf(TableBlockedException.class);

        sql(blocked.getMessage().replaceFirst(".*or run: (.*)\\.", "$1"));
        sink.put(events.upsert(1, 1, "left out"), events.delete(1, 2, "left out"));

        assertThat(rows("*")).containsExactly("1|1|f", "2|1|t");
    }

    @ParameterizedTest
    @CsvSource({"varchar(3), character varying(3)", "char(3), character(3)", "integer, integer", "KS.short, short"})
    void aValueThatItsColumnCannotHoldIsReportedAloneAndNeverCut(String type, String named) {
        sql("CREATE DOMAIN " + keyspace + ".short AS varchar(3)");
        create("(k int PRIMARY KEY, v " + type.replace("KS", keyspace) + ")");
        Sink sink = sinkWithDeadLetters();

        sink.put(events.upsert(1, 1, "123"), events.upsert(1, 2, "secret"), events.upsert(1, 3, "456"));

        assertThat(rows("v")).containsExactly("123", "456");
        assertThat(sink.reasons)
                .singleElement()
                .asString()
                .contains(table, "column \"v\"", named)
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "(id int PRIMARY KEY); lacks the key column \"k\"",
                "(k int, v text, PRIMARY KEY (k, v)); on exactly (\"k\")"
            })
    void aTableWithoutTheKeyIsLeftAloneAndOthersFlow(String definition, String reason) {
        create(definition);
        Sink sink = sinkWithDeadLetters();

        sink.put(
                events.upsert(1, 1, "a"),
                new Events(keyspace, "other").key("k", "int").upsert(1, 1));

        assertThat(sink.reasons).singleElement().asString().contains(reason);
        assertThat(sql("SELECT attname FROM pg_attribute WHERE attrelid = '" + table + "'::regclass"))
                .doesNotContain("__row_version");
        assertThat(sql("SELECT k FROM " + keyspace + ".other")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(k int)", "(k int PRIMARY KEY DEFERRABLE)"})
    void aTableWithNoKeyAtAllWaitsSoThatNoDeleteIsLost(String definition) {
        create(definition);

        assertThatThrownBy(() -> write(settings(), events.tombstone(1, 1)))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContainingAll("on exactly (\"k\")", "deferrable");
    }

    @Test
    void aStaticOnlyRowNeedsAKeyThatTakesNullsForEqual() {
        create("(k int, c int, UNIQUE (k, c) INCLUDE (v), v text)");
        Events clustered = events().key("k", "int").key("c", "int").column("v", "text");
        Sink sink = sinkWithDeadLetters();

        sink.put(clustered.upsert(1, 1, null, "static"), clustered.upsert(1, 2, 1, "row"));

        assertThat(rows("v")).containsExactly("row");
        assertThat(sink.reasons).singleElement().asString().contains("UNIQUE NULLS NOT DISTINCT (\"k\", \"c\")");
    }

    @Test
    void aPartitionedHistoryMayReplaceTheSinksTable() {

        sink().put(events.upsert(1, 1, "a"));
        sql("DROP TABLE " + table);
        create("(k int, __row_version bigint, PRIMARY KEY (k, __row_version)) PARTITION BY RANGE (__row_version)");
        sql("CREATE TABLE " + table + "_rest PARTITION OF " + table + " DEFAULT");

        sink("mode", "history").put(events.upsert(1, 1, "a"), events.upsert(2, 1, "b"));

        assertThat(sql("SELECT v FROM " + table + "_rest")).containsExactlyInAnyOrder("a", "b");
    }

    private void create(String definition) {
        sql("CREATE TABLE " + table + " " + definition);
    }
}
