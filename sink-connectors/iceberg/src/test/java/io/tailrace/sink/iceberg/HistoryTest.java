package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryTest extends LakeFixture {
    @BeforeEach
    void keepHistory() {
        settings.put("mode", "history");
    }

    @Test
    void eachVersionIsThereOnceThroughKillsAndReplays() {
        writes.write(200);
        Connector connector = startAndSettle();
        writes.write(100);
        connector.turn();
        connector.kill();
        startAndSettle().close();
        broker.compact(TOPIC);
        broker.forget("lake");
        writes.write(50);

        startAndSettle();

        assertThat(records())
                .extracting(row -> row.getField("__row_version"))
                .containsExactlyInAnyOrder(
                        LongStream.rangeClosed(1, writes.versions()).boxed().toArray());
    }

    @Test
    void aDeleteHasItsLastValuesAndAForgottenKeyHasNothing() {
        broker.append(
                events.upsert(1, 1, 1, "a"),
                events.upsert(2, 2, 1, "b"),
                events.delete(3, 1, 1, "a"),
                events.tombstone(3, 1, 1));
        Connector connector = startAndSettle();
        assertThat(columns()).containsExactly("p", "c", "v", "__row_version", "__op", "__cause", "__ts_us");
        assertThat(rows()).containsExactlyInAnyOrder("1|1|a|1|c|write|1", "2|1|b|2|c|write|2", "1|1|a|3|d|write|3");

        broker.append(
                events.causedBy("forget").tombstone(4, 1, 1),
                events.causedBy("write").upsert(5, 1, 1, "anew"));
        settle(connector);

        assertThat(rows()).containsExactlyInAnyOrder("2|1|b|2|c|write|2", "1|1|anew|5|c|write|5");
    }

    @Test
    void aDroppedColumnKeepsItsValuesAndAnExcludedOneLosesThem() {
        Supplier<Events> byId = () -> new Events("shop", "t").key("id", "int");
        broker.append(byId.get().column("n", "int").column("mail", "text").upsert(1, 1, 5, "a@example.org"));
        Connector connector = startAndSettle();

        broker.append(byId.get()
                .column("n", Cql.type("text"), 20)
                .dropped("n", 10)
                .excluded("mail")
                .upsert(3, 1, "five"));
        settle(connector);
        broker.append(byId.get().column("n", "int").column("mail", "text").upsert(2, 2, 6, "late@example.org"));
        settle(connector);

        assertThat(columns()).contains("n", "n__2").doesNotContain("mail");
        assertThat(records())
                .extracting(row -> row.getField("n__2") + "|" + row.getField("n"))
                .containsExactlyInAnyOrder("5|null", "null|five", "6|null");
    }
}
