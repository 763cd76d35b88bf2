package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import org.junit.jupiter.api.Test;

class SoftDeleteIT extends PostgresTestBase {
    private static final String ALL = "k, v, __deleted, __row_version";

    private final Events events = events().key("k", "int").column("v", "text");
    private final Sink sink = sinkWithDeadLetters("mode", "soft-delete");

    @Test
    void aDeletedRowStaysWithItsLastValuesUntilItIsWrittenAgain() {
        sink.put(events.upsert(1, 1, "first"));
        sink.put(events.upsert(2, 1, "last"), events.delete(3, 1, "last"), events.tombstone(3, 1));
        assertThat(rows(ALL)).containsExactly("1|last|t|3");

        sink.put(events.upsert(4, 1, "again"));
        assertThat(rows(ALL)).containsExactly("1|again|f|4");
    }

    @Test
    void aBareTombstoneKeepsTheValuesThatTheSinkHasSeen() {
        sink.put(events.upsert(1, 1, "earlier batch"));
        sink.put(
                events.tombstone(2, 1),
                events.tombstone(2, 2),
                events.upsert(1, 2, "same batch"),
                events.tombstone(2, 3));

        assertThat(rows(ALL)).containsExactly("1|earlier batch|t|2", "2|same batch|t|2");
    }

    @Test
    void aDeleteAfterItsTombstoneStillBringsTheLastValues() {
        sink.put(events.upsert(1, 1, "first"));
        sink.put(events.tombstone(3, 1), events.tombstone(3, 2));
        sink.put(events.delete(3, 1, "last"), events.delete(3, 2, "only"));

        assertThat(rows(ALL)).containsExactly("1|last|t|3", "2|only|t|3");
    }

    @Test
    void aRowIsMarkedEvenIfItsLastValuesDoNotFit() {
        sink.put(events.upsert(1, 1, "fits"), events.upsert(1, 2, "fits"));
        sql("ALTER TABLE " + table + " ALTER v SET NOT NULL");

        sink.put(events.delete(3, 1, "secret\0"), events.delete(3, 2, null));

        assertThat(rows(ALL)).containsExactly("1|fits|t|3", "2|fits|t|3");
        assertThat(sink.rejected).hasSize(2);
    }

    @Test
    void aPurgedRowIsNotBroughtBackByAStaleWrite() {
        sink.put(events.delete(2, 1, "gone"));
        sql("DELETE FROM " + table + " WHERE __deleted");

        sink.put(events.upsert(1, 1, "gone"));

        assertThat(rows(ALL)).isEmpty();
    }

    @Test
    void theMarkFollowsTheSelectionOfEachReplay() {
        sink.put(events.upsert(1, 1, "v"));

        sink.put(Events.deselected(events.tombstone(1, 1)));
        assertThat(rows(ALL)).containsExactly("1|v|t|1");

        sink.put(events.upsert(1, 1, "v"));
        assertThat(rows(ALL)).containsExactly("1|v|f|1");
    }
}
