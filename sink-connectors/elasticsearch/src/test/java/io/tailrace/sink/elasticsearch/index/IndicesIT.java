package io.tailrace.sink.elasticsearch.index;

import static io.tailrace.sink.elasticsearch.Server.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.elasticsearch.OnEachServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class IndicesIT extends OnEachServer {
    @Test
    void theMappingFollowsNewColumnsAndFieldsInAnyOrder() {
        Events first = table().column("box", Cql.udt(Cql.type("int")), 1);
        Events second = table().column("box", Cql.udt(Cql.type("int"), Cql.type("inet")), 2)
                .column("a.b", "bigint");
        Sink sink = sink();

        sink.put(first.upsert(1, 1, List.of(1)));
        sink.put(second.upsert(2, 2, List.of(1, "192.0.2.1"), 5L), first.upsert(2, 3, List.of(1)));

        assertThat(server.ids(index)).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(server.ids(index, "{'term': {'box.part 2': '192.0.2.0/24'}}"))
                .containsExactly("2");
        assertThat(server.ids(index, "{'term': {'a.b': 5}}")).containsExactly("2");
    }

    @Test
    void tasksThatStartTogetherShareOneIndex() {
        List<CompletableFuture<Void>> tasks = IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> sink().deliver(
                                        List.of(table().column("c" + i, "int").upsert(1, i, i))),
                        task -> new Thread(task).start()))
                .toList();
        tasks.forEach(CompletableFuture::join);

        assertThat(server.ids(index)).hasSize(4);
        assertThat(server.mapping(index).path("properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("id", "c0", "c1", "c2", "c3");
    }

    @Test
    void aNewIndexTakesItsTemplateAndRemembersDeletesAsLongAsAsked() {
        server.call("PUT", "_index_template/" + keyspace, """
                {'index_patterns': ['x-%s-*'], 'template': {'settings': {'number_of_shards': 2},
                 'mappings': {'properties': {'v': {'type': 'keyword'}}}}}""".formatted(keyspace));
        String name = "x-" + keyspace + "-events";

        sink("index.name.format", "X-${keyspace}-${table}", "delete.retention.ms", "7200000")
                .put(new Events(keyspace, "Events")
                        .key("id", "int")
                        .column("v", "text")
                        .upsert(1, 1, "a"));

        JsonNode settings = server.get(name + "/_settings").path(name).at("/settings/index");
        assertThat(settings.path("gc_deletes").asText()).isEqualTo("7200000ms");
        assertThat(settings.path("number_of_shards").asInt()).isEqualTo(2);
        assertThat(server.mapping(name).path("properties"))
                .isEqualTo(json("{'id': {'type': 'integer'}, 'v': {'type': 'keyword'}}"));
    }

    @Test
    void anExistingIndexKeepsItsFieldsAndSettings() {
        server.call("PUT", index, """
                {'mappings': {'_meta': {'owner': 'me'}, 'properties': {'v': {'type': 'keyword'},
                 'box': {'type': 'nested', 'properties': {'part 1': {'type': 'long'}}}}}}""");

        sink().put(table().column("v", "text")
                .column("box", Cql.udt(Cql.type("int"), Cql.type("boolean")), 1)
                .upsert(1, 1, "a", List.of(1, true)));

        JsonNode mapping = server.mapping(index);
        assertThat(mapping.path("properties")).isEqualTo(json("""
                {'id': {'type': 'integer'}, 'v': {'type': 'keyword'}, 'box': {'type': 'nested',
                 'properties': {'part 1': {'type': 'long'}, 'part 2': {'type': 'boolean'}}}}"""));
        assertThat(mapping.at("/_meta/owner").asText()).isEqualTo("me");
        assertThat(mapping.has("dynamic")).isFalse();
        assertThat(server.get(index + "/_settings").findValues("gc_deletes")).isEmpty();
        assertThat(server.ids(index)).containsExactly("1");
    }

    @Test
    void anIndexThatWantsNoMoreFieldsGetsNone() {
        server.call("PUT", index, "{'mappings': {'dynamic': false, 'properties': {'id': {'type': 'long'}}}}");

        sink().put(table().column("v", "text").upsert(1, 1, "a"));

        assertThat(server.mapping(index).path("properties")).isEqualTo(json("{'id': {'type': 'long'}}"));
        assertThat(server.sources(index)).containsExactly(json("{'id': 1, 'v': 'a'}"));
    }

    @Test
    void anAliasIsFollowedToItsWriteIndex() {
        Events events = table().column("ip", "inet");
        Sink sink = sink();
        server.call("PUT", index + "-1", "{'aliases': {'" + index + "': {}}}");
        sink.put(events.upsert(1, 1, "192.0.2.1"));

        server.call("PUT", index + "-2", "{'aliases': {'" + index + "': {}}}");
        SinkRecord second = events.upsert(2, 2, "192.0.2.2");
        sink.put(second);
        assertThat(sink.note().blocked()).contains("is_write_index");
        server.call("PUT", index + "-2/_alias/" + index, "{'is_write_index': true}");
        sink.deliver(List.of(second));

        assertThat(server.ids(index + "-1")).containsExactly("1");
        assertThat(server.ids(index + "-2", "{'term': {'ip': '192.0.2.0/24'}}")).contains("2");
    }

    @Test
    void anIndexThatIsDeletedIsMadeAgainWithItsMapping() {
        Events events = table().column("ip", "inet");
        Sink sink = sink();
        sink.put(events.upsert(1, 1, "192.0.2.1"));
        JsonNode mapping = server.mapping(index);

        server.call("DELETE", index, "");
        sink.put(events.upsert(1, 1, "192.0.2.1"));

        JsonNode again = server.mapping(index);
        assertThat(again.withObject("/_meta/tailrace").remove("id"))
                .isNotEqualTo(mapping.withObject("/_meta/tailrace").remove("id"));
        assertThat(again).isEqualTo(mapping);
    }

    @Test
    void twoTablesNeverShareAnIndex() {
        Sink sink = sink("index.name.format", index);
        sink.put(table().upsert(1, 1));

        sink.put(new Events(keyspace, "other").key("id", "int").tombstone(2, 1));

        assertThat(server.ids(index)).containsExactly("1");
        assertThat(sink.note().blocked())
                .contains(keyspace + ".other", "holds the table " + index, "index.name.format");
    }

    @Test
    void aStatedDeleteRetentionReachesAnIndexThatExists() {
        sink().put(table().upsert(1, 1));

        sink("delete.retention.ms", "5000").put(table().upsert(2, 1));

        assertThat(server.get(index + "/_settings").findValuesAsText("gc_deletes"))
                .containsExactly("5000ms");
    }
}
