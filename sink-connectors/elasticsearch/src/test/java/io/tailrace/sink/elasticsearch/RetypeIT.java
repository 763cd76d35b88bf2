package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.AwkwardIT.vector;
import static io.tailrace.sink.elasticsearch.Server.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.index.Index;
import io.tailrace.sink.elasticsearch.index.Indices;
import io.tailrace.sink.elasticsearch.index.SuccessorIndex;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** A name that comes back with another type. These tests use writers alone, so no replay makes up for a bad copy. */
class RetypeIT extends OnEachServer {
    private static final String IN_2030 = "{'range': {'due': {'gte': '2030-01-01'}}}";

    private final Events before = table().column("name", "text").column("due", "bigint");
    private final Events after = table().column("name", "text").column("due", Cql.type("timestamp"), 2);
    private final SinkRecord retyped = after.upsert(5, 2, "new", Cql.timestamp("2030-06-01T00:00:00Z"));

    @Test
    void theIndexIsReplacedUnderItsNameAndKeepsItsRows() {
        write(before.upsert(3, 1, "old", 1_900_000_000_000L));
        server.call("PUT", index + "/_alias/" + keyspace + "-mine", "{'filter': {'term': {'name': 'old'}}}");
        server.call("PUT", index + "/_settings", "{'index.refresh_interval': '7s'}");

        write(retyped);
        write(before.upsert(2, 1, "stale", 1L), before.upsert(4, 3, "late", 1_900_000_000_000L));

        assertThat(server.ids(index, IN_2030)).containsExactly("2");
        assertThat(server.sources(keyspace + "-mine")).containsExactly(json("{'id': 1, 'name': 'old'}"));
        assertThat(server.ids(keyspace + ".*")).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(server.get(index + "/_settings").findValuesAsText("refresh_interval"))
                .containsExactly("7s");

        write(table().column("due", Cql.type("inet"), 3).upsert(6, 4, "192.0.2.1"));

        assertThat(server.ids(index, "{'term': {'due': '192.0.2.0/24'}}")).containsExactly("4");
        assertThat(server.ids(index)).hasSize(4);
        assertThat(server.get(keyspace + ".*?expand_wildcards=all").size()).isOne();
    }

    @Test
    void anEarlierTypeNeverComesBack() {
        write(retyped);
        JsonNode uuid = server.get(index).findValue("uuid");

        write(before.upsert(3, 1, "old", 1_900_000_000_000L));

        assertThat(server.ids(index, IN_2030)).containsExactly("2");
        assertThat(server.get(index).findValue("uuid")).isEqualTo(uuid);
    }

    @Test
    void readersFindEveryRowWhileSeveralTasksReplaceTheIndex() {
        write(IntStream.range(10, 2010)
                .mapToObj(i -> before.upsert(1, i, "old", 1L))
                .toArray(SinkRecord[]::new));
        assertThat(server.ids(index)).hasSize(2000);

        CompletableFuture<Void> tasks = CompletableFuture.allOf(Stream.of(
                        retyped, after.upsert(5, 3, "new", null), before.upsert(5, 4, "old", 1L))
                .map(record -> CompletableFuture.runAsync(() -> write(record), task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new));
        while (!tasks.isDone()) {
            // A search that is under way when its index goes has no count.
            assertThat(server.count(index).orElse(2000)).isGreaterThanOrEqualTo(2000);
        }
        tasks.join();

        assertThat(server.ids(index, IN_2030)).containsExactly("2");
        assertThat(server.ids(index)).hasSizeGreaterThanOrEqualTo(2002);
    }

    @Test
    void aTaskCompletesTheReplacementThatAnotherBegan() {
        write(before.upsert(3, 1, "old", 1L));
        ElasticsearchSettings settings = new ElasticsearchSettings(server.settings());
        Index old = new Indices(new ElasticsearchClient(settings), settings).read(index);
        DocumentLayout layout = old.layout(List.of(new SinkEventReader().read(retyped)));
        SuccessorIndex.create(new IndexTarget(index, index), old, layout.metadata, layout.retypes, true);

        write(before.upsert(4, 3, "old", 1L));

        assertThat(server.mapping(index).at("/properties/due/type").asText()).isEqualTo("date");
        assertThat(server.ids(index)).containsExactlyInAnyOrder("1", "3");
    }

    @Test
    void anIndexThatItsOwnerHasBlockedIsNotReplaced() {
        write(before.upsert(3, 1, "old", 1L));
        server.call("PUT", index + "/_settings", "{'index.blocks.write': true}");

        try (Sink sink = sink()) {
            sink.put(retyped);
            assertThat(sink.note().blocked()).contains("index.blocks");
        }

        assertThat(server.get(index).has(index)).isTrue();
    }

    @Test
    void aFieldOfAUserTypeIsRetypedAlone() {
        Events ints = table().column("box", Cql.list(Cql.udt(Cql.type("int"), Cql.type("int"))), 1);
        Events mixed = table().column("box", Cql.list(Cql.udt(Cql.type("int"), Cql.type("text"))), 2);
        write(ints.upsert(1, 1, List.of(List.of(7, 8))));

        write(mixed.upsert(2, 2, List.of(List.of(7, "two words"))));

        assertThat(server.ids(index, "{'match': {'box.part 2': 'words 8'}}")).containsExactly("2");
        assertThat(server.ids(index, "{'term': {'box.part 1': 7}}")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aVectorMayComeBackWithAnotherSize() {
        Events longer = table().column("v", vector(), 3);
        write(table().column("v", Cql.list(Cql.type("float")), 1).upsert(1, 1, List.of(1f)));
        write(table().column("v", vector(), 2).upsert(1, 2, List.of(1f, 2f)));
        write(longer.upsert(2, 3, null));

        write(
                longer.upsert(2, 4, List.of(1f, 2f, 3f)),
                table().column("v", vector(), 2).upsert(1, 5, List.of(1f, 2f)));

        String query = server == Server.OPENSEARCH
                ? "{'term': {'v': 3}}"
                : "{'knn': {'field': 'v', 'query_vector': [1, 2, 3]}}";
        assertThat(server.ids(index, query)).containsExactly("4");
        assertThat(server.ids(index)).hasSize(5);
    }

    @Test
    void aTableWithAnotherKeyNeverMeetsTheOldOnesRows() {
        Events remade = new Events(keyspace, "t").key("id", Cql.type("text"), 2).column("due", Cql.type("inet"), 2);
        write(before.upsert(8, 1, "old", 1L), before.upsert(8, 2, "old", 1L));

        write(remade.upsert(5, "1", "192.0.2.1"));
        write(before.tombstone(9, 1), before.upsert(9, 3, "old", 1L));

        assertThat(server.sources(index)).containsExactly(json("{'id': '1', 'due': '192.0.2.1'}"));
    }

    @Test
    void anArchiveKeepsTheOldTablesRowsAndValues() {
        Events remade = new Events(keyspace, "t").key("k", Cql.type("text"), 2).column("due", Cql.type("inet"), 2);
        try (Sink sink = sink(
                "transforms", "u",
                "transforms.u.type", "io.tailrace.smt.Unwrap",
                "transforms.u.skipped.causes", "truncate")) {
            sink.deliver(List.of(before.upsert(1, 1, "old", 7654L)));
            sink.deliver(List.of(remade.upsert(2, "a", "192.0.2.1")));
        }

        assertThat(server.ids(index)).containsExactlyInAnyOrder("1", "a");
        assertThat(server.get(index + "/_doc/1").path("_source").toString()).contains("\"due_", ":7654");
    }

    @Test
    void aFieldThatTheReleaseMappedIsRetypedAndTheUsersOwnIsNot() {
        server.call("PUT", index, """
                {'mappings': {'dynamic': false, 'properties': {'due': {'type': 'long'}, 'name': {'type': 'keyword'}},
                 '_meta': {'tailrace': {'format': 1, 'table': '%s', 'created': true}}}}""".formatted(index));
        long later = (System.currentTimeMillis() + 60_000) * 1000;

        write(table().column("name", Cql.type("text"), later)
                .column("due", Cql.type("timestamp"), later)
                .upsert(1, 1, "a", Cql.timestamp("2030-06-01T00:00:00Z")));

        assertThat(server.ids(index, IN_2030)).containsExactly("1");
        assertThat(server.mapping(index).at("/properties/name")).isEqualTo(json("{'type': 'keyword'}"));
    }

    private void write(SinkRecord... records) {
        var events = Stream.of(records).map(new SinkEventReader()::read).toList();
        try (TargetWriter writer = new ElasticsearchWriter(new ElasticsearchSettings(server.settings()))) {
            Awaitility.await()
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .atMost(Duration.ofSeconds(30))
                    .ignoreExceptionsInstanceOf(TableBlockedException.class)
                    .untilAsserted(() -> writer.write(events, (event, reason) -> {
                        throw new IllegalStateException(reason);
                    }));
        }
    }
}
