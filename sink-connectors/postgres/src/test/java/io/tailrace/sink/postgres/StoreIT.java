package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the healing of a table relies on. */
class StoreIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text");
    private final TargetStore store = new PostgresStore(new PostgresSettings(settings()));
    private final String place = store.placeOf(read(events.tombstone(1, 1)).get(0));

    @AfterEach
    void closeStore() {
        store.close();
    }

    @Test
    void aRoleWithOneSchemaKeepsItsRecordsThere() {
        sql("CREATE ROLE " + keyspace + " LOGIN");
        try (TargetStore own = new PostgresStore(new PostgresSettings(settings("connection.user", keyspace)))) {
            assertThatThrownBy(() -> own.read(List.of("a")))
                    .isInstanceOf(TargetUnavailableException.class)
                    .hasMessageContaining("USAGE and CREATE");
            sql("CREATE SCHEMA " + keyspace + "; GRANT USAGE, CREATE ON SCHEMA " + keyspace + " TO " + keyspace);

            assertThat(List.of(own.replace("a", null, "1"), own.replace("a", "1", "2"), own.replace("b", null, null)))
                    .containsOnly(true);
            assertThat(List.of(own.replace("a", null, "3"), own.replace("a", "1", null), own.replace("a", null, null)))
                    .containsOnly(false);
            assertThat(own.read(List.of("a", "b"))).isEqualTo(Map.of("a", "2"));

            sql("DROP SCHEMA " + keyspace + " CASCADE; CREATE SCHEMA " + keyspace + " AUTHORIZATION " + keyspace);
            assertThat(own.read(List.of("a"))).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE @",
                "DROP TABLE @",
                "ALTER TABLE @ DROP CONSTRAINT __tailrace_key_t_e3b98a4da31a",
                "ALTER TABLE @ RENAME TO elsewhere",
                "ALTER TABLE @ DROP v",
                "ALTER TABLE @ DROP v, ADD v text"
            })
    void theIncarnationChangesWhenSomethingIsLostAndNotBefore(String loss) {
        assertThat(store.incarnation(place)).isNull();
        write(settings(), events.upsert(1, 1, "a"));
        String first = store.incarnation(place);
        write(settings(), events.column("more", "int").upsert(2, 2, "b", 1), events.tombstone(2, 1));
        sql("CREATE INDEX ON " + table + " (v); ALTER TABLE " + table + " ADD mine int");
        // Until the store answers from memory.
        assertThat(Stream.generate(() -> store.incarnation(place)).limit(3))
                .doesNotContainNull()
                .containsOnly(first);

        sql(loss.replace("@", table));

        assertThat(store.incarnation(place)).isNotEqualTo(first);
    }

    @Test
    void aNewPartitionIsNoLossButADroppedOneIs() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k int PRIMARY KEY) PARTITION BY LIST (k)");
        String first = store.incarnation(place);

        sql("CREATE TABLE " + table + "1 PARTITION OF " + table + " FOR VALUES IN (1)");
        assertThat(store.incarnation(place)).isEqualTo(first);
        sql("DROP TABLE " + table + "1");

        assertThat(store.incarnation(place)).isNotEqualTo(first);
    }

    @Test
    void aSweepTakesTheUnconfirmedRowsThatHaveNotChanged() {
        Events odd = events().key("k", "decimal")
                .key("b", "blob")
                .key("at", "timestamp")
                .column("v", "text");
        Date at = Cql.timestamp("-0044-03-15T12:00:00.120Z");
        SinkRecord confirmed = odd.upsert(1, new BigDecimal("7000"), new byte[] {1}, at, "confirmed");
        write(
                settings(),
                confirmed,
                odd.upsert(1, BigDecimal.ONE, null, null, "stale"),
                odd.upsert(1, BigDecimal.TEN, null, null, "old"));
        List<String> addresses = store.addresses(place, read(confirmed));
        write(settings(), odd.upsert(1, new BigDecimal("7E+3"), new byte[] {1}, at, "stale"));

        store.scan(place, page -> {
            write(settings(), odd.upsert(2, BigDecimal.TEN, null, null, "changed"));
            store.remove(
                    place,
                    page.stream()
                            .filter(row -> !addresses.contains(row.address()))
                            .toList());
        });

        assertThat(rows("v")).containsExactly("changed", "confirmed");
    }

    @Test
    void aScanSeesNeitherTheUsersRowsNorThoseOfAnotherSource() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k int PRIMARY KEY); INSERT INTO " + table
                + " VALUES (9)");
        write(settings(), events.upsert(4, 1, "a"));
        List<TargetStore.Row> found = new ArrayList<>();

        store.scan(place, found::addAll);
        store.scan(new TargetTable(new SourceTable("other", "t"), keyspace, "t").place(), found::addAll);

        assertThat(found).extracting(TargetStore.Row::version).containsExactly(4L);
    }

    @Test
    void aLockedTableSaysByWhomAndItsIncarnationDoesNotWait() throws SQLException {
        write(settings(), events.upsert(1, 1, "a"));
        try (Connection other = POSTGRES.getPostgresDatabase().getConnection();
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN; LOCK " + table);

            assertThat(store.incarnation(place)).isNotNull();
            assertThatThrownBy(() -> write(settings(), events.upsert(2, 1, "b")))
                    .isInstanceOf(TableBlockedException.class)
                    .hasMessageContainingAll(table, "locked by process");
        }
    }

    @ParameterizedTest
    @CsvSource({"mirror, true", "soft-delete, true", "history, __op <> 'd'"})
    void aWithheldRowIsNotCurrentUntilItIsWritten(String mode, String isLive) {
        String current =
                "SELECT v FROM (SELECT * FROM " + table + " ORDER BY __row_version DESC LIMIT 1) t WHERE " + isLive;
        Map<String, String> settings = settings("mode", mode);
        write(settings, events.upsert(1, 1, "stale"));

        try (PostgresWriter writer = new PostgresWriter(new PostgresSettings(settings))) {
            writer.withhold(read(events.upsert(2, 1, "fresh")));
        }
        write(settings, events.upsert(1, 1, "stale"));
        assertThat(sql(current)).isEmpty();

        write(settings, events.upsert(2, 1, "fresh"));
        assertThat(sql(current)).containsExactly("fresh");
    }
}
