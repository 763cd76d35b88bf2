package io.tailrace.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Test;

/** A column that leaves capture leaves the rows that a sink keeps. Each test has a keyspace of its own, with the table {@code t}. */
public abstract class ErasureContract {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final AtomicInteger KEYSPACES = new AtomicInteger();

    protected final String keyspace = "erasure" + KEYSPACES.incrementAndGet();
    private final Events open = table().column("card", "text");
    private final Events masked = table().excluded("card");

    protected abstract SinkTask newTask();

    protected abstract Map<String, String> settings();

    /** The rows of the test's table as JSON objects, read without the sink's code. */
    protected abstract List<String> read();

    @Test
    void aColumnIsErasedFromKeptRowsUntilItReturns() throws Exception {
        SinkRecord[] early = {open.upsert(1, 1, "a", "secret"), open.upsert(2, 2, "b", "secret")};
        write(early);
        write(table().causedBy("truncate").tombstone(3, 1));
        assertThat(rows()).containsExactly("1|a|secret", "2|b|secret");

        write(masked.upsert(4, 2, "b"));
        assertThat(rows()).containsExactly("1|a|", "2|b|");
        write(early);
        assertThat(rows()).containsExactly("1|a|", "2|b|");

        write(open.upsert(5, 2, "b", "shown"));
        write(masked.upsert(4, 2, "b"));
        assertThat(rows()).containsExactly("1|a|", "2|b|shown");

        write(masked.upsert(6, 3, "c"));
        assertThat(rows()).containsExactly("1|a|", "2|b|", "3|c|");
    }

    @Test
    void anExclusionSparesLaterValuesAndTheNextOneDoesNot() throws Exception {
        write(open.upsert(1, 1, "a", "secret"), open.upsert(5, 2, "b", "shown"));

        write(masked.upsert(3, 3, "c"));
        assertThat(rows()).containsExactly("1|a|", "2|b|shown", "3|c|");

        write(masked.upsert(6, 3, "c"));
        assertThat(rows()).containsExactly("1|a|", "2|b|", "3|c|");
    }

    @Test
    void anErasedRowKeepsItsVersion() throws Exception {
        write(open.upsert(5, 1, "a", "secret"));
        write(masked.upsert(9, 2, "b"));

        write(open.upsert(4, 1, "stale", "secret"));
        assertThat(rows()).containsExactly("1|a|", "2|b|");
        write(open.upsert(6, 1, "later", "secret"));
        assertThat(rows()).containsExactly("1|later|", "2|b|");
    }

    @Test
    void everyRowLosesTheColumnWhateverItIsCalledAndWhateverTypesItHad() {
        Events first = table().column("Card No.", "text").column("pin", "bigint");
        write(IntStream.range(0, 300)
                .mapToObj(id -> first.upsert(1, id, "a", "secret", 987654L))
                .toArray(SinkRecord[]::new));
        write(table().column("pin", Cql.type("inet"), 2).upsert(2, 300, "a", "192.0.2.1"));

        write(table().excluded("Card No.", "pin").upsert(3, 301, "a"));

        assertThat(read())
                .hasSize(302)
                .allSatisfy(row -> assertThat(row).doesNotContain("secret", "987654", "192.0.2.1"));
    }

    private Events table() {
        return new Events(keyspace, "t").key("id", "int").column("v", "text");
    }

    /** With a new task, which knows only what the target tells it. */
    private void write(SinkRecord... records) {
        Map<String, String> settings = new HashMap<>(settings());
        settings.put("truncate.enabled", "false");
        try (Sink sink = new Sink(newTask(), settings, false)) {
            sink.deliver(List.of(records));
            assertThat(sink.note().setAsideReason()).isEmpty();
        }
    }

    private List<String> rows() throws Exception {
        List<String> rows = new ArrayList<>();
        for (String text : read()) {
            JsonNode row = JSON.readTree(text);
            rows.add(row.path("id") + "|" + row.path("v").asText() + "|"
                    + row.path("card").asText());
        }
        return rows.stream().sorted().toList();
    }
}
