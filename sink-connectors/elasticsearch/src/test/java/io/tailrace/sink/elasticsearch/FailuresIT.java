package io.tailrace.sink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Harmless: a bad row is set aside alone, and an outage is never taken for one. */
class FailuresIT extends OnEachServer {
    @Test
    void aMappingClashRejectsItsRowAloneAndNamesNoValue() {
        server.call("PUT", index, "{'mappings': {'properties': {'the v': {'type': 'long'}}}}");
        Events events = table().column("other", "text").column("the v", "text");
        SinkRecord bad = events.upsert(1, 987654, "x", "secret field [other]");
        Sink sink = sink();

        sink.put(events.upsert(1, 1, "x", "1"), bad, events.upsert(1, 3, "x", null));

        assertThat(server.ids(index)).containsExactlyInAnyOrder("1", "3");
        assertThat(sink.rejected).containsExactly(bad);
        assertRefusal(sink, "the v", "mapping");
    }

    @Test
    void aDateOutsideTheIndexsFormatIsRejected() {
        server.call("PUT", index, "{'mappings': {'properties': {'at': {'type': 'date_nanos'}}}}");
        Events events = table().column("at", "timestamp");
        Sink sink = sink();

        sink.put(
                events.upsert(1, 1, Cql.timestamp("2024-01-01T00:00:00Z")),
                events.upsert(1, 987654, Cql.timestamp("9876-01-01T00:00:00Z")));

        assertThat(server.ids(index)).containsExactly("1");
        assertRefusal(sink, "at", "Cassandra");
    }

    @Test
    void aStrictIndexNamesTheColumnThatItLacks() {
        server.call("PUT", index, "{'mappings': {'dynamic': 'strict', 'properties': {'id': {'type': 'long'}}}}");
        Sink sink = sink();

        sink.put(table().upsert(1, 1), table().column("added", "text").upsert(1, 2, "secret"));

        assertThat(server.ids(index)).containsExactly("1");
        assertRefusal(sink, "added", "mapping");
    }

    @Test
    void aTermThatIsTooLongNamesItsColumn() {
        server.call("PUT", index, "{'mappings': {'properties': {'v': {'type': 'keyword'}}}}");
        Sink sink = sink();

        sink.put(table().column("v", "text").upsert(1, 1, "secret".repeat(6000)));

        assertRefusal(sink, "v", "mapping");
    }

    @Test
    void aColumnPastTheFieldLimitRejectsOnlyRowsThatUseIt() {
        server.call("PUT", index, "{'settings': {'index.mapping.total_fields.limit': 2}}");
        Events events = table().column("wide", "text").column("n", "int");
        Sink sink = sink();

        sink.put(events.upsert(1, 1, null, 5), events.upsert(1, 2, "secret", 5));

        assertThat(server.ids(index, "{'term': {'n': 5}}")).containsExactly("1");
        assertRefusal(sink, "wide", "Limit of total fields");
    }

    @Test
    void aRequestThatIsTooLargeIsDividedUntilOneRowIsToBlame() {
        Events events = table().column("small", "int").column("v", "text");
        Sink sink = sink();

        sink.put(IntStream.range(0, 6)
                .mapToObj(i -> events.upsert(1, i, 1, "secret ".repeat(i == 4 ? 200_000 : 60_000)))
                .toList());

        assertThat(server.ids(index)).containsExactlyInAnyOrder("0", "1", "2", "3", "5");
        assertRefusal(sink, "v", "http.max_content_length");
    }

    /** The first block is the one that a full disk sets. The server then answers 200, with 429 for each item. */
    @ParameterizedTest
    @ValueSource(strings = {"read_only_allow_delete", "read_only", "write"})
    void aBlockedIndexHoldsUpOnlyItsTable(String block) {
        Sink sink = sink("retry.backoff.ms", "10");
        sink.put(table().upsert(1, 1));
        List<SinkRecord> batch = List.of(table().tombstone(2, 1), table().upsert(2, 2));

        server.call("PUT", index + "/_settings", "{'index.blocks." + block + "': true}");
        try {
            sink.put(batch);
            assertThat(sink.note().blocked()).contains(index, "blocked by");
            sink.put(new Events(keyspace, "other").key("id", "int").upsert(1, 1));
            assertThat(server.ids(keyspace + ".other")).containsExactly("1");
        } finally {
            server.call("PUT", index + "/_settings", "{'index.blocks." + block + "': null}");
        }
        sink.deliver(batch);

        assertThat(sink.rejected).isEmpty();
        assertThat(server.ids(index)).containsExactly("2");
    }

    private void assertRefusal(Sink sink, String column, String remedy) {
        assertThat(sink.reasons)
                .singleElement()
                .asString()
                .contains(index, "column \"" + column + "\"", remedy)
                .doesNotContain("secret", "9876");
    }
}
