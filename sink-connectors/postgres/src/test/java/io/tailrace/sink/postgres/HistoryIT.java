package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text");

    @Test
    void everyVersionIsThereOnceAndNoneIsEverChanged() {
        List<SinkRecord> topic = List.of(
                events.upsert(1, 1, "a"),
                events.update(2, List.of(1, "a"), List.of(1, "b")),
                events.delete(3, 1, "b"),
                events.tombstone(3, 1),
                events.upsert(4, 1, "c"),
                events.tombstone(5, 1));
        sink("mode", "history").put(topic.subList(0, 3));
        sql("CREATE FUNCTION " + keyspace + ".refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';"
                + " CREATE TRIGGER refuse BEFORE UPDATE OR DELETE ON " + table + " EXECUTE FUNCTION " + keyspace
                + ".refuse()");

        sink("mode", "history").put(topic.subList(3, 6));
        sink("mode", "history").put(topic);

        assertThat(rows("__row_version, k, v, __op, __cause, __ts_us"))
                .containsExactly(
                        "1|1|a|c|write|1",
                        "2|1|b|u|write|2",
                        "3|1|b|d|write|3",
                        "4|1|c|c|write|4",
                        "5|1|null|d|write|null");
    }

    @Test
    void aDeleteIsThereEvenIfItsLastValuesDoNotFit() {
        Sink sink = sinkWithDeadLetters("mode", "history");
        sink.put(events.upsert(1, 1, "a"), events.delete(3, 1, "nul\0"), events.tombstone(3, 1));

        assertThat(rows("__row_version, v, __op")).containsExactly("1|a|c", "3|null|d");
        assertThat(sink.reasons).hasSize(1);
    }

    @Test
    void anUnwrappedRecordGivesWhatWasAddedToIt() {
        sink("mode", "history")
                .put(
                        Events.unwrapped(events.upsert(1, 1, "a"), true),
                        Events.unwrapped(events.delete(2, 1, "a"), true));

        assertThat(rows("__row_version, v, __op, __cause")).containsExactly("1|a|c|null", "2|a|d|null");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {0, 1, 2, 3, 4, 5})
    void noSchemaChangeLosesAValueInAnyOrder(long seed) {
        List<SinkRecord> topic = new ArrayList<>(List.of(
                events().key("k", "int").column("v", "text").column("w", "text").upsert(1, 1, "old v", "old w"),
                events().key("k", "int").column("w", "text").dropped("v", 2).upsert(2, 1, "old w"),
                events().key("k", "int")
                        .column("v", type("int"), 3)
                        .dropped("w", 4)
                        .upsert(3, 1, 30),
                events().key("w", type("int"), 5).column("v", type("int"), 3).upsert(4, 1, 40)));
        if (seed > 0) {
            Collections.shuffle(topic, new Random(seed));
        }
        Sink sink = sink("mode", "history");

        if (seed % 2 == 0) {
            topic.forEach(sink::put);
        } else {
            sink.put(topic);
        }

        assertThat(rows("__row_version, w, v, v__text, w__text"))
                .containsExactly("1|1|null|old v|old w", "2|1|null|null|old w", "3|1|30|null|null", "4|1|40|null|null");
    }

    @Test
    void aColumnWithTheNameOfAMarkIsKeptApart() {
        sink("mode", "history")
                .put(events().key("k", "int").column("__op", "text").upsert(1, 1, "theirs"));

        assertThat(rows("__op, __op_d89ccfcbe78d")).containsExactly("c|theirs");
    }

    @Test
    void itRecordsARowThatStopsMatchingAndNoneThatNeverDid() {
        sink("mode", "history")
                .put(
                        events.upsert(1, 1, "a"),
                        Events.deselected(events.delete(2, 1, "a")),
                        Events.deselected(events.tombstone(3, 2)));

        assertThat(rows("k, __op")).containsExactly("1|c", "1|d");
    }

    @Test
    void aForgottenKeyLosesItsEarlierVersionsAlsoInTheSameBatch() {
        sink("mode", "history").put(events.upsert(1, 1, "a"), events.upsert(1, 2, "other"));

        sink("mode", "history")
                .put(events.delete(2, 1, "a"), events.causedBy("forget").tombstone(3, 1), events.upsert(4, 1, "new"));

        assertThat(rows("k, v")).containsExactlyInAnyOrder("2|other", "1|new");
    }
}
