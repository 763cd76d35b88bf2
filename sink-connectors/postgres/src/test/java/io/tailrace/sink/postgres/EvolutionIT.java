package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class EvolutionIT extends PostgresTestBase {
    private final Events original = events().key("k", "int").column("v", "int");
    private final Events dropped = events().key("k", "int").dropped("v", 2);

    @Test
    void aColumnThatAnEventLacksIsNullInItsRow() {
        Events wider = events().key("k", "int").column("v", "int").column("w", type("text"), 2);
        Sink one = sink();
        one.put(original.upsert(1, 1, 10));
        sink().put(wider.upsert(2, 1, 10, "a"), wider.upsert(2, 2, 20, "b"));
        one.put(original.upsert(3, 1, 11));

        assertThat(rows("k, v, w")).containsExactly("1|11|null", "2|20|b");
    }

    @Test
    void aDroppedColumnStaysAndTakesNoMoreValues() {
        Sink sink = sink();
        sink.put(original.upsert(1, 1, 10));
        sink.put(dropped.upsert(2, 1));
        sink.put(original.upsert(1, 2, 20));

        assertThat(rows("k, v")).containsExactly("1|null", "2|null");
    }

    @Test
    void aSettingDropsTheColumnAndAnOldEventDoesNotBringItBack() {
        Sink one = sink("drop.columns", "true");
        one.put(original.upsert(1, 1, 10));
        sink("drop.columns", "true").put(dropped.upsert(2, 1));
        one.put(original.upsert(1, 2, 20));

        assertThat(columns()).containsExactly("k|integer");
        assertThat(rows("k")).containsExactly("1", "2");
    }

    @Test
    void aColumnAddedAgainTakesItsNewTypeAndKeepsIt() {
        Events blob = events().key("k", "int").column("v", type("blob"), 3);
        Sink one = sink("drop.columns", "true");
        one.put(original.upsert(1, 1, 10));
        sink().put(blob.upsert(3, 2, new byte[] {1}));
        one.put(original.upsert(1, 3, 30), dropped.upsert(2, 4));

        assertThat(columns()).containsExactly("k|integer", "v|bytea");
        assertThat(rows("k, v::text")).containsExactly("1|null", "2|\\x01", "3|null", "4|null");
    }

    @Test
    void keyColumnsAreRenamedByPositionEvenWhenTheySwap() {
        Events before = events().key("a", "int").key("b", "int");
        Events swapped = events().key("b", type("int"), 2).key("a", type("int"), 2);
        Sink one = sink();
        one.put(before.upsert(1, 1, 2), before.upsert(1, 3, 4));
        sink().put(swapped.upsert(2, 5, 6));
        one.put(before.tombstone(3, 3, 4), before.upsert(1, 7, 8));

        assertThat(rows("b, a")).containsExactly("1|2", "5|6", "7|8");
    }

    @Test
    void aKeyColumnMayTakeADroppedColumnsNameAndGiveAwayItsOwn() {
        Sink sink = sink();
        sink.put(original.upsert(1, 1, 10));
        sink.put(events().key("v", type("int"), 3).column("k", type("text"), 4).upsert(2, 2, "two"));
        sink.put(original.upsert(1, 3, 30));

        assertThat(rows("v, k")).containsExactly("1|null", "2|two", "3|null");
    }

    @Test
    void whatSomeoneDropsInPostgresIsMadeAgain() {
        Sink sink = sink();
        sink.put(original.upsert(1, 1, 10));
        sql("ALTER TABLE " + table + " DROP v");
        sink.put(original.upsert(2, 2, 20));
        assertThat(rows("k, v")).containsExactly("1|null", "2|20");

        sql("DROP SCHEMA " + keyspace + " CASCADE");
        sink.put(original.upsert(1, 1, 10));
        assertThat(rows("k, v")).containsExactly("1|10");
    }

    @Test
    void aLayoutOfALaterReleaseIsLeftAlone() {
        sink().put(original.upsert(1, 1, 10));
        sql("UPDATE " + keyspace + ".__tailrace_layouts SET format = 3");

        assertThatThrownBy(() -> sinkWithDeadLetters().put(original.upsert(2, 1, 11)))
                .hasMessageContainingAll("format 3", "Upgrade the sink");
    }

    @Test
    void awkwardColumnNamesStayRealOrAtLeastDistinct() {
        List<String> real = List.of("Value", "value", "order", "größe", "a\"b'?", "{fn x}; --", "__x", "x".repeat(63));
        List<String> changed = List.of("xmin", "ctid", "__row_version", "é".repeat(40) + "1", "é".repeat(40) + "2");
        Events events = events().key("tableoid", "int");
        real.forEach(name -> events.column(name, "int"));
        changed.forEach(name -> events.column(name, "int"));
        Object[] row = IntStream.rangeClosed(0, 13).boxed().toArray();

        sink().put(events.upsert(98, row));
        sink().put(events.upsert(99, row));

        List<String> cells = sql("SELECT key, value FROM jsonb_each((SELECT to_jsonb(t) FROM " + table + " t))");
        assertThat(cells).hasSize(15).contains("__row_version|99", "xmin_eafb2f50be97|9");
        assertThat(cells)
                .containsAll(real.stream()
                        .map(name -> name + "|" + (real.indexOf(name) + 1))
                        .toList());
    }

    @Test
    void aTemplateNamesTheTargetAndLongNamesStayDistinctAndStable() {
        String start = "x".repeat(48);
        for (int version = 1; version <= 2; version++) {
            sink("table.name.format", keyspace + ".${topic}; --")
                    .put(
                            new Events("a", start + "_long_1").key("k", "int").upsert(version, 1),
                            new Events("a", start + "_long_2").key("k", "int").upsert(version, 1),
                            new Events("a", "B").key("k", "int").upsert(version, 1));
        }

        assertThat(sql("SELECT tablename FROM pg_tables WHERE schemaname = '" + keyspace + "' AND tablename LIKE 'c%'"))
                .containsExactlyInAnyOrder(
                        "cdc-rows.a.B; --",
                        "cdc-rows.a." + "x".repeat(39) + "_e9bead30f8bf",
                        "cdc-rows.a." + "x".repeat(39) + "_e4c3b57a283e");
    }

    @Test
    void aTargetTakesOneSourceTableInOneMode() {
        write(settings(), original.upsert(1, 1, 10));
        SinkRecord foreign = new Events("other", "t").key("k", "int").tombstone(2, 1);

        assertThatThrownBy(() -> write(settings("table.name.format", keyspace + ".${table}"), foreign))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContainingAll("already holds " + table, "table.name.format");
        assertThatThrownBy(() -> write(settings("mode", "history"), original.upsert(2, 1, 11)))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContaining("in the mode mirror");
        assertThat(rows("k, v")).containsExactly("1|10");
    }

    @Test
    void aColumnMayBeCalledWhatAnothersNameBecomes() {
        write(
                settings(),
                events().key("k", "int")
                        .column("xmin", "int")
                        .column("xmin_eafb2f50be97", "int")
                        .upsert(1, 1, 2, 3));

        assertThat(rows("xmin_eafb2f50be97, xmin_eafb2f50be97_")).containsExactly("2|3");
    }

    @Test
    void aReplayOfTheSameVersionBringsItsColumns() {
        write(settings(), events().key("k", "int").upsert(1, 1));

        write(settings(), original.upsert(1, 1, 10));

        assertThat(rows("k, v")).containsExactly("1|10");
    }

    @Test
    void awkwardTableNamesStayDistinct() {
        List<String> names = List.of("t", "T", "t_pkey", "__tailrace_deletes", "x".repeat(70), "x".repeat(71));

        sink().put(names.stream()
                .map(name -> new Events("pg_" + keyspace, name).key("k", "int").upsert(1, 1))
                .toList());

        assertThat(sql("SELECT tablename FROM pg_tables WHERE starts_with(schemaname, '_pg_" + keyspace + "_')"))
                .hasSize(names.size() + 2)
                .contains("t", "T", "t_pkey");
    }
}
