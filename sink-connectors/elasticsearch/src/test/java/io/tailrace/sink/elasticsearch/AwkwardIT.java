package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.Server.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.elasticsearch.documents.FieldNames;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Names and values that the server refuses as they are. Each row lands, and the reader finds it equal. */
class AwkwardIT extends OnEachServer {
    @Test
    void aNameThatTheServerRefusesGetsAnother() {
        List<String> names = List.of("_source", "_version", "_routing", "_id.x", "Inv. No.", ".ext", "from..to", " ");
        Events events = new Events(keyspace, "t").key("_id", "text").column("_type", "int");
        names.forEach(name -> events.column(name, "int"));

        hold(events.upsert(1, "d1", 0, 1, 2, 3, 4, 5, 6, 7, 8), events.upsert(1, "d2"));

        assertThat(server.ids(index, "{'term': {'_id_b6f7460b4741': 'd1'}}")).containsExactly("d1");
        assertThat(server.ids(index, "{'term': {'Inv_ No__3bc6d516b73d': 5}}")).containsExactly("d1");
        assertThat(server.mapping(index).path("properties").has("_type")).isTrue();
    }

    @Test
    void aDottedNameAndItsPrefixAreBothSearchedWhicheverCameFirst() {
        Events first = table().column("a", "int").column("b.x", "int");
        Events second = table().column("a", "int")
                .column("b.x", "int")
                .column("a.x", "int")
                .column("b", "int")
                .column("c.x", "int")
                .column("c", "int");

        hold(first.upsert(1, 1, 1, 2));
        hold(second.upsert(2, 2, 1, 2, 3, 4, 5, 6));

        assertThat(server.ids(index, "{'term': {'b.x': 2}}")).containsExactlyInAnyOrder("1", "2");
        assertThat(List.of(found("a.x", 3), found("b", 4), found("c.x", 5))).containsOnly(List.of("2"));
        assertThat(server.ids(index, "{'term': {'c': 6}}")).containsExactly("2");
    }

    @Test
    void soAreTheFieldsOfAUserType() {
        SchemaBuilder box = SchemaBuilder.struct()
                .optional()
                .parameter("cql.type", "udt")
                .field("a", Cql.type("double").parameter("cql.name", "No.").build());

        hold(table().column("boxes", Cql.list(box), 1).upsert(1, 1, List.of(List.of(-0.0), List.of(2.0))));

        assertThat(server.ids(index, "{'term': {'boxes." + FieldNames.spare("No.") + "': 2}}"))
                .containsExactly("1");
    }

    @Test
    void aWideTableRaisesTheLimitOfItsOwnIndex() {
        Events events = table();
        IntStream.range(0, 1100).forEach(i -> events.column("c" + i, "text"));

        hold(events.upsert(
                1,
                IntStream.range(-1, 1100)
                        .mapToObj(i -> i < 0 ? (Object) 1 : "v" + i)
                        .toArray()));

        assertThat(server.ids(index, "{'term': {'c1099.keyword': 'v1099'}}")).containsExactly("1");
    }

    @Test
    void aNumberOfAnyLengthKeepsItsDigits() {
        BigDecimal large = new BigDecimal("9876".repeat(300));
        Events events = table().column("n", "varint").column("pair", Cql.tuple(Cql.type("decimal")), 1);

        hold(
                events.upsert(1, 1, new BigDecimal("9".repeat(1000)), null),
                events.upsert(1, 2, large, List.of(large.movePointLeft(1199))));

        assertThat(server.get(index + "/_doc/2").at("/_source/n").asText()).isEqualTo(large.toString());
    }

    @Test
    void aVectorThatCannotBeIndexedStaysInItsRow() {
        Events events = table().column("v", vector(), 1).column("long", vector(), 1);

        hold(events.upsert(1, 1, List.of(Float.NaN, 1f), Collections.nCopies(5000, 1f)));
        hold(events.upsert(1, 2, List.of(Float.MAX_VALUE, 1f), null), events.upsert(1, 3, List.of(3f, 4f), null));
    }

    @Test
    void theExtremesOfTimeLand() {
        Events events = table().column("at", "timestamp").column("day", "date");

        hold(
                events.upsert(1, 1, Cql.timestamp("-292275055-05-16T16:47:04.192Z"), Cql.date("+5881580-07-11")),
                events.upsert(1, 2, Cql.timestamp("0000-02-29T00:00:00Z"), Cql.date("-0001-01-01")));
    }

    @Test
    void tablesWhoseIndicesWouldHaveOneNameOrNoneGetTheirOwn() {
        Events upper = new Events(keyspace, "T").key("id", "int");
        hold(table().upsert(1, 1));
        hold(upper.upsert(1, 1), upper.upsert(1, 2));
        hold(new Events("_" + keyspace, "t").key("id", "int").upsert(1, 3));

        sink().put(upper.tombstone(2, 1));

        assertThat(server.sources(index)).containsExactly(json("{'id': 1}"));
        assertThat(server.ids(index + "-" + FieldNames.hash(keyspace + ".T"))).containsExactly("2");
        assertThat(server.ids(index + "-" + FieldNames.hash("_" + index))).containsExactly("3");
    }

    static SchemaBuilder vector() {
        return Cql.list(Cql.type("float")).parameter("cql.type", "vector");
    }

    private List<String> found(String column, int value) {
        return server.ids(index, "{'term': {'" + FieldNames.spare(column) + "': " + value + "}}");
    }

    private void hold(SinkRecord... records) {
        try (Sink sink = sink();
                ElasticsearchReader reader = new ElasticsearchReader(server.settings())) {
            sink.deliver(List.of(records));
            assertThat(sink.reasons).isEmpty();
            List<SinkEvent> events =
                    List.of(records).stream().map(new SinkEventReader()::read).toList();
            List<String> listed = new ArrayList<>();
            reader.scan(events.get(0), listed::addAll);
            assertThat(reader.compare(events)).allSatisfy(held -> {
                assertThat(held.differing()).isEmpty();
                assertThat(listed).containsAnyElementsOf(held.addresses());
                assertThat(held.isWhole()).isTrue();
            });
        }
    }
}
