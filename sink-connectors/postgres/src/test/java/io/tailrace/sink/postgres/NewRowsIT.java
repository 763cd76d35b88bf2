package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Batches of inserts that are large enough for COPY, into tables that others have changed. */
class NewRowsIT extends PostgresTestBase {
    private final Events events = events().key("k", "int").column("v", "text");

    @Test
    void aTriggerThatFillsTheSocketWithNoticesHoldsNothingUp() {
        Sink sink = sink("batch.size", "5000");
        sink.put(events.upsert(1, -1, "first"));
        beforeEachInsert("RAISE NOTICE '%', repeat('x', 20000);");

        sink.put(inserts(3000, "y".repeat(5000)));

        assertThat(rows("count(*)")).containsExactly("3001");
    }

    @Test
    void aReplayAfterTheUniqueKeyWasDroppedMakesNoSecondCopies() {
        Sink sink = sink();
        sink.put(inserts(200, "a"));
        sql("ALTER TABLE " + table + " DROP CONSTRAINT " + SqlNames.quote(SqlNames.keyConstraint("t")));

        sink.put(inserts(200, "a"));
        assertThat(sink.note().blocked()).contains("no primary key or unique index");

        assertThat(rows("count(*)")).containsExactly("200");
    }

    /** Postgres 17 ends a transaction with this code at {@code transaction_timeout}. */
    @Test
    void aTransactionThatTimesOutIsTriedAgain() {
        Sink sink = sink();
        sink.put(events.upsert(1, -1, "first"));
        beforeEachInsert("RAISE SQLSTATE '25P04';");
        assertThatThrownBy(() -> sink.put(inserts(200, "a"))).isInstanceOf(RetriableException.class);

        sql("DROP TRIGGER meddle ON " + table);
        sink.put(inserts(200, "a"));

        assertThat(rows("count(*)")).containsExactly("201");
    }

    private List<SinkRecord> inserts(int count, String value) {
        return IntStream.range(0, count)
                .mapToObj(k -> events.upsert(1, k, value))
                .toList();
    }

    private void beforeEachInsert(String statement) {
        sql("CREATE FUNCTION " + keyspace + ".meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + statement
                + " RETURN NEW; END $$; CREATE TRIGGER meddle BEFORE INSERT ON " + table
                + " FOR EACH ROW EXECUTE FUNCTION " + keyspace + ".meddle()");
    }
}
