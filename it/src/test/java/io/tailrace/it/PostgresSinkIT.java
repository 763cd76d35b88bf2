package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.Cause;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.sandbox.layout.Endpoints;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The example's connector in a real worker, fed under a prefix of its own, so that no other sink sees its bad row. */
class PostgresSinkIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String TOPIC = "example-rows.example.notes";
    private static final String DEAD_LETTERS = "example-rejected";
    private static final TableDefinition NOTES = new TableDefinition(
            new TableName("example", "notes"),
            new UUID(0, 1),
            List.of(
                    new Column("id", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("the text", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1)),
            List.of(),
            Set.of(),
            0,
            1);

    private final Endpoints endpoints = Stack.endpoints();

    @Test
    void connectRefusesAWrongConfigurationWithItsReasons() throws Exception {
        ObjectNode example = example();
        example.withObject("config")
                .put("topics", "cdc.shop.orders")
                .put("connection.pasword", "secret")
                .put("consumer.override.isolation.level", "read_uncommitted")
                .remove("topics.regex");

        assertThat(call("POST", "", example).path("message").asText())
                .contains("cdc-rows.shop.orders", "Did you mean connection.password?", "read_committed")
                .doesNotContain("secret");
    }

    @Test
    void setsABadRowAsideAndOutlastsARestartOfPostgres() throws Exception {
        try (Admin admin = Stack.admin()) {
            admin.createTopics(List.of(new NewTopic(TOPIC, 2, (short) 1))).all().get();
        }
        ObjectNode example = example();
        example.withObject("config")
                .put("errors.tolerance", "all")
                .put("errors.deadletterqueue.topic.name", DEAD_LETTERS)
                .put("errors.deadletterqueue.topic.replication.factor", "1")
                .put("errors.deadletterqueue.context.headers.enable", "true");
        JsonNode created = call("POST", "", example);
        assertThat(created.path("name").asText()).as("%s", created).isEqualTo("example");
        try {
            send(1, "one", 10);
            send(2, "two\0", 10);
            send(3, "three", 10);
            awaitRows("one", "three");
            assertThat(deadLetterReason()).contains("example.notes", "the text", "NUL");

            int before = Files.readString(Stack.sandbox().log("connect")).length();
            Stack.sandbox().stop("postgres");
            try {
                send(1, null, 1_800_000_000_000_000L);
                send(4, "four", 11);
                await().atMost(Stack.TIMEOUT)
                        .until(() -> Files.readString(Stack.sandbox().log("connect"))
                                .substring(before)
                                .lines()
                                .anyMatch(line -> line.contains("id=example-") && line.contains("RetriableException")));
            } finally {
                Stack.sandbox().restart("postgres");
            }
            awaitRows("three", "four");
        } finally {
            call("DELETE", "/example", JSON.createObjectNode());
        }
    }

    private ObjectNode example() throws IOException {
        ObjectNode example = (ObjectNode) JSON.readTree(new File("../examples/postgres-sink.json"));
        example.put("name", "example")
                .withObject("config")
                .put("topics.regex", "example-rows\\..*")
                .put("connection.url", endpoints.jdbcUrl())
                .put("key.converter.schema.registry.url", endpoints.registry())
                .put("value.converter.schema.registry.url", endpoints.registry());
        return example;
    }

    private JsonNode call(String method, String path, JsonNode body) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(endpoints.connect() + "/connectors" + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body.toString()))
                .build();
        HttpClient http = HttpClient.newHttpClient();
        return JSON.readTree(await().atMost(Stack.TIMEOUT)
                .until(
                        () -> http.send(request, HttpResponse.BodyHandlers.ofString()),
                        reply -> reply.statusCode() != 409)
                .body());
    }

    /** Without a text, a bare tombstone. */
    private void send(int id, String text, long version) throws Exception {
        RowImage row = new RowImage(
                PartitionKey.of(List.of(ByteString.ofInt(id))),
                List.of(),
                text == null ? Map.of() : Map.of("the text", ByteString.utf8(text)));
        EncodedRecord event = new RowWriter(HttpSchemaRegistry.at(endpoints.registry()), "example", TOPIC, NOTES)
                .write(new RowEvent(null, row, Cause.WRITE, version), version, 0);
        var record = new ProducerRecord<>(TOPIC, id % 2, event.key(), text == null ? null : event.value());
        record.headers().add("row_version", Long.toString(version).getBytes(UTF_8));
        try (var producer = Stack.producer()) {
            producer.send(record).get();
        }
    }

    private String deadLetterReason() {
        ConsumerRecord<byte[], byte[]> letter = await().atMost(Stack.TIMEOUT)
                .until(() -> ConnectRecords.raw(DEAD_LETTERS), letters -> !letters.isEmpty())
                .get(0);
        return new String(
                letter.headers()
                        .lastHeader("__connect.errors.exception.message")
                        .value(),
                UTF_8);
    }

    private static void awaitRows(String... expected) {
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> assertThat(Stack.query("SELECT \"the text\" FROM example.notes ORDER BY id"))
                        .containsExactly(expected));
    }
}
