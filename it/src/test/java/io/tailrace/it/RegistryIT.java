package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.IncompatibleSchemaException;
import io.tailrace.registry.SchemaRejectedException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our client against a real registry. Each call to {@link #client} starts with empty caches. */
class RegistryIT {
    private static HttpSchemaRegistry client() {
        return HttpSchemaRegistry.at(Stack.endpoints().registry());
    }

    private static Schema schema(Schema.Type type, String realName) {
        Schema column = Schema.create(type);
        column.addProp("connect.parameters", Map.of("cql.name", realName));
        return SchemaBuilder.record("Row")
                .fields()
                .name("a")
                .type(column)
                .noDefault()
                .endRecord();
    }

    @Test
    void schemasThatDifferOnlyInTheirPropertiesStayApart() {
        Schema first = schema(Schema.Type.INT, "größe");
        Schema second = schema(Schema.Type.INT, "\"size\"");

        List<Integer> ids =
                List.of(client().register("an odd-subject", first), client().register("an odd-subject", second));

        assertThat(client().versions("an odd-subject")).isEqualTo(ids);
        assertThat(ids.stream().map(client()::schema)).containsExactly(first, second);
        assertThat(client().register("an odd-subject", first)).isEqualTo(ids.get(0));
        assertThat(client().lookUp("an odd-subject", second)).isEqualTo(ids.get(1));
    }

    @Test
    void anIncompatibleSchemaIsRejected() {
        client().register("strict", schema(Schema.Type.INT, "a"));

        assertThatThrownBy(() -> client().register("strict", schema(Schema.Type.BYTES, "a")))
                .isInstanceOf(IncompatibleSchemaException.class)
                .hasMessageContaining("strict");
    }

    @ParameterizedTest
    @ValueSource(strings = {"BACKWARD", "FORWARD", "FULL", "FULL_TRANSITIVE"})
    void aTableMayComeBackWithAnotherKeyUnderEveryRule(String rule) throws IOException, InterruptedException {
        String topic = "ruled-" + rule;
        byte[] first = keyOfRow(topic, NativeType.INT);
        for (String subject : List.of(topic + "-key", topic + "-value")) {
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create(Stack.endpoints().registry() + "/config/" + subject))
                    .header("Content-Type", "application/json")
                    .PUT(HttpRequest.BodyPublishers.ofString("{\"compatibility\": \"" + rule + "\"}"))
                    .build();
            assertThat(HttpClient.newHttpClient()
                            .send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(200);
        }

        byte[] second = keyOfRow(topic, NativeType.BLOB);

        assertThat(keyOfRow(topic, NativeType.BLOB)).isEqualTo(second).isNotEqualTo(first);
        assertThat(keyOfRow(topic, NativeType.INT)).isEqualTo(first);
        assertThat(client().versions(topic + "-key")).hasSize(rule.endsWith("TRANSITIVE") ? 2 : 3);
    }

    private static byte[] keyOfRow(String topic, NativeType keyType) {
        TableDefinition table = new TableDefinition(
                new TableName("k", "t"),
                new UUID(0, keyType.hashCode()),
                List.of(new Column("id", keyType, Column.Kind.PARTITION_KEY, 0, false, 1)),
                List.of(),
                Set.of(),
                0,
                1);
        return new RowWriter(client(), "ruled", topic, table)
                .keyOf(new RowImage(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), Map.of()));
    }

    @Test
    void whatIsUnknownIsNoOutage() {
        assertThat(client().versions("unknown")).isEmpty();
        assertThatThrownBy(() -> client().schema(Integer.MAX_VALUE)).isInstanceOf(SchemaRejectedException.class);
        assertThatThrownBy(() -> client().lookUp("unknown", schema(Schema.Type.INT, "a")))
                .isInstanceOf(SchemaRejectedException.class);
    }

    @Test
    void aUrlWithoutItsPathGetsTheHint() {
        client().check();
        String root = URI.create(Stack.endpoints().registry()).resolve("/").toString();

        assertThatThrownBy(HttpSchemaRegistry.at(root)::check).hasMessageContaining("/apis/ccompat/v7");
    }
}
