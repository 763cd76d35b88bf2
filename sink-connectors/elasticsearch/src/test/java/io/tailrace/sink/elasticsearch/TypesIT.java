package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.Server.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TypesIT extends OnEachServer {
    /** A value, its JSON, its field's type, and whether a search finds it. */
    private record Case(String type, Object value, String json, String field, boolean isFound) {}

    private static final List<Case> SCALARS = List.of(
            new Case("text", "hello", "'hello'", "text", true),
            new Case("tinyint", (byte) -128, "-128", "byte", true),
            new Case("smallint", (short) 32767, "32767", "short", true),
            new Case("int", 7, "7", "integer", true),
            new Case("bigint", Long.MIN_VALUE, "-9223372036854775808", "long", true),
            new Case(
                    "decimal",
                    new BigDecimal("0.1234567890123456789012345"),
                    "0.1234567890123456789012345",
                    "double",
                    true),
            new Case("varint", new BigDecimal("1E+400"), "1E+400", "double", false),
            new Case("float", 1.5f, "1.5", "float", true),
            new Case("float", Float.NaN, "'NaN'", "float", false),
            new Case("double", Double.NEGATIVE_INFINITY, "'-Infinity'", "double", false),
            new Case("boolean", true, "true", "boolean", true),
            new Case("blob", new byte[] {(byte) 0xca, (byte) 0xfe}, "'yv4='", "binary", false),
            new Case(
                    "uuid",
                    "123e4567-e89b-42d3-a456-426614174000",
                    "'123e4567-e89b-42d3-a456-426614174000'",
                    "keyword",
                    true),
            new Case("inet", "2001:db8::1", "'2001:db8::1'", "ip", true),
            new Case(
                    "timestamp", Cql.timestamp("2024-02-29T12:34:56.789Z"), "'2024-02-29T12:34:56.789Z'", "date", true),
            new Case(
                    "timestamp",
                    Cql.timestamp("+292278994-08-17T07:12:55.807Z"),
                    "'+292278994-08-17T07:12:55.807Z'",
                    "date",
                    true),
            new Case("timestamp", Cql.timestamp("-20000-01-01T00:00:00Z"), "'-20000-01-01T00:00:00Z'", "date", true),
            new Case("date", Cql.date("1600-01-01"), "'1600-01-01'", "date", true),
            new Case("date", Cql.date("-5877641-06-23"), "'-5877641-06-23'", "date", true),
            new Case("time", 1L, "'00:00:00.000000001'", "keyword", true),
            new Case("duration", List.of(1, 2, 3L), "'P1M2DT0.000000003S'", "keyword", true));

    @Test
    void eachScalarIsExactInTheSourceAndFoundByItsValue() {
        Events events = table();
        List<Object> row = new ArrayList<>(List.of(1));
        for (Case each : SCALARS) {
            events.column("c" + row.size(), each.type());
            row.add(each.value());
        }
        Sink sink = sink();

        sink.put(events.upsert(1, row.toArray()));

        assertThat(sink.reasons).isEmpty();
        JsonNode source = server.sources(index).get(0);
        JsonNode fields = server.mapping(index).path("properties");
        for (int i = 1; i <= SCALARS.size(); i++) {
            Case each = SCALARS.get(i - 1);
            assertThat(source.path("c" + i)).isEqualTo(json(each.json()));
            assertThat(fields.path("c" + i).path("type").asText()).isEqualTo(each.field());
            if (each.isFound()) {
                assertThat(server.ids(index, "{'term': {'c%d': %s}}".formatted(i, each.json())))
                        .as(each.json())
                        .containsExactly("1");
            }
        }
    }

    @Test
    void textMayHoldAnythingAndBeLongerThanATerm() {
        Events events = table().column("v", "text");
        List<String> texts = List.of("a\0b\n{\"delete\":{\"_id\":\"0\"}}\n", "🙂".repeat(20_000), "Two Words");

        sink().put(IntStream.range(0, 3)
                .mapToObj(i -> events.upsert(1, i, texts.get(i)))
                .toList());

        assertThat(server.sources(index)).map(row -> row.path("v").asText()).containsExactlyInAnyOrderElementsOf(texts);
        assertThat(server.ids(index, "{'match': {'v': 'words'}}")).containsExactly("2");
        assertThat(server.ids(index, "{'term': {'v.keyword': 'Two Words'}}")).containsExactly("2");
    }

    @Test
    void listsAndUserTypesAreSearchedAndAMapsKeysNeverBecomeFields() {
        Events events = table().column("tags", Cql.list(Cql.list(Cql.type("int"))), 1)
                .column("people", Cql.list(Cql.udt(Cql.type("int"), Cql.type("text"))), 1)
                .column("pair", Cql.tuple(Cql.type("int"), Cql.type("text"), Cql.udt(Cql.type("int"))), 1)
                .column("m", Cql.map(Cql.type("text"), Cql.type("int")), 1);
        Map<String, Integer> map = new HashMap<>(Map.of("", 1, ".", 2, "a", 3, "a.b", 4, "_id", 5, "a..b", 6));
        IntStream.range(0, 2000).forEach(i -> map.put("key" + i, i));
        Sink sink = sink();

        sink.put(events.upsert(
                1, 1, List.of(List.of(5, 6)), List.of(List.of(7, "x")), List.of(1, "b", List.of(2)), map));

        assertThat(sink.reasons).isEmpty();
        JsonNode source = server.sources(index).get(0);
        assertThat(source.path("m")).isEqualTo(Server.JSON.valueToTree(map));
        assertThat(source.path("pair")).isEqualTo(json("[1, 'b', {'part 1': 2}]"));
        assertThat(server.mapping(index).at("/properties/m")).isEqualTo(json("{'type': 'object', 'enabled': false}"));
        assertThat(server.ids(index, "{'term': {'tags': 6}}")).containsExactly("1");
        assertThat(server.ids(index, "{'term': {'people.part 1': 7}}")).containsExactly("1");
    }

    @Test
    void aVectorIsDenseWhereTheServerHasThatType() {
        Events events = table().column("v", Cql.list(Cql.type("float")).parameter("cql.type", "vector"), 1);
        Sink sink = sink();

        sink.put(events.upsert(1, 0, null), events.upsert(1, 1, List.of(0f, 0f)), events.upsert(1, 2, List.of(3f, 4f)));
        sink.put(events.upsert(1, 3, List.of(Float.NaN, 1f)), events.upsert(1, 4, List.of(Float.MAX_VALUE, 1f)));

        if (server == Server.ELASTICSEARCH) {
            assertThat(server.ids(index, "{'knn': {'field': 'v', 'query_vector': [3, 3]}}"))
                    .containsExactly("2", "1");
        } else {
            assertThat(server.ids(index, "{'term': {'v': 4}}")).containsExactly("2");
        }
        assertThat(sink.reasons).isEmpty();
        assertThat(server.ids(index)).hasSize(5);
    }

    @Test
    void keysThatLookAlikeOrAreTooLongKeepTheirOwnDocuments() {
        Events events = new Events(keyspace, "t").key("p", "text").key("c", "text");
        String large = "é".repeat(30_000);
        Sink sink = sink();

        sink.put(
                events.upsert(1, "a:b", "c"),
                events.upsert(1, "a", "b:c"),
                events.upsert(1, "a", null),
                events.upsert(1, "a", "~null"),
                events.upsert(1, "a/b?\"\n", ""),
                events.upsert(1, large, "kept"),
                events.upsert(1, large, "gone"));
        sink.put(events.tombstone(2, large, "gone"));

        assertThat(server.sources(index))
                .map(row -> row.path("c").asText())
                .containsExactlyInAnyOrder("c", "b:c", "null", "~null", "", "kept");
    }
}
