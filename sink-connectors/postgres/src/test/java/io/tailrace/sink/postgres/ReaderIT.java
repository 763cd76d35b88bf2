package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Reading back tables that the sink did not make, or that someone has changed. */
class ReaderIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text").column("d", "double");

    private static List<RowComparison> compare(Map<String, String> settings, SinkRecord... records) {
        try (PostgresReader reader = new PostgresReader(settings)) {
            return reader.compare(read(records));
        }
    }

    @Test
    void aUsersTableIsJudgedByWhatItCanHoldInEachOfItsPartitions() {
        sql("CREATE SCHEMA " + keyspace);
        sql("CREATE TABLE " + table
                + " (k bigint PRIMARY KEY, d numeric(4, 1), __row_version bigint) PARTITION BY HASH (k)");
        for (int i = 0; i < 2; i++) {
            sql("CREATE TABLE " + table + i + " PARTITION OF " + table + " FOR VALUES WITH (MODULUS 2, REMAINDER " + i
                    + ")");
        }
        sink("add.columns", "false").put(events.upsert(1, 1, "left out", 1.26), events.upsert(1, 2, "left out", 1.0));
        sql("INSERT INTO " + table + " (k) SELECT generate_series(10, 70006) UNION SELECT 3");

        List<RowComparison> held = compare(
                settings("add.columns", "false"),
                events.upsert(1, 1, "left out", 1.26),
                events.upsert(1, 2, "left out", 2.0),
                events.upsert(1, 3, "left out", 1e9),
                events.upsert(1, 4, "left out", 1.0));
        List<String> listed = new ArrayList<>();
        try (PostgresReader reader = new PostgresReader(settings())) {
            reader.scan(read(events.tombstone(1, 1)).get(0), listed::addAll);
        }

        assertThat(held.subList(0, 2))
                .containsExactly(RowComparison.at("[1]", List.of()), RowComparison.at("[2]", List.of("d")));
        assertThat(held.get(2).unfit()).contains("SQLSTATE 22");
        assertThat(held.get(3)).isEqualTo(RowComparison.NOTHING);
        assertThat(listed.size()).isEqualTo(70_000).isEqualTo(Set.copyOf(listed).size());
    }

    @Test
    void aColumnOrTableThatSomeoneDroppedIsADifference() {
        SinkRecord[] rows = {events.upsert(1, 1, "v", 1.0), events.upsert(1, 2, null, 1.0)};
        assertThat(compare(settings(), rows)).containsOnly(RowComparison.NOTHING);
        sink().put(rows);

        sql("ALTER TABLE " + table + " DROP COLUMN v");
        assertThat(compare(settings(), rows))
                .containsExactly(RowComparison.at("[1]", List.of("v")), RowComparison.at("[2]", List.of()));
        sql("DROP TABLE " + table);
        assertThat(compare(settings(), rows)).containsOnly(RowComparison.NOTHING);
    }

    @Test
    void anAddressLeadsBackToItsKey() {
        Events keyed = events().key("at", "timestamp").key("d", "double");
        SinkRecord row = keyed.upsert(1, Cql.timestamp("-0044-03-15T12:00:00.120Z"), -0.0);
        sink().put(row);

        try (PostgresReader reader = new PostgresReader(settings())) {
            assertThat(reader.keyAt(
                            read(row).get(0),
                            reader.compare(read(row)).get(0).addresses().get(0)))
                    .contains(List.of("-0044-03-15T12:00:00.120Z", "-0"));
        }
    }
}
