package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sandbox.layout.Endpoints;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The sink in a real worker: its own indices, and the example's connector on an alias of one that its user has made. */
@Tag("long")
class ElasticsearchSinkIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String DEAD_LETTERS = "search-rejected";

    private final Endpoints endpoints = Stack.endpoints();
    private final String connector = endpoints.connect() + "/connectors/search";

    @Test
    void aClashIsSetAsideOrElseSentToTheDeadLetterQueue() throws Exception {
        call("PUT", endpoints.elasticsearch() + "/mine-v1", JSON.readTree("""
                {"aliases": {"mine": {}}, "mappings": {"properties": {"code": {"type": "long"}}}}"""));
        Stack.play("search", """
                CREATE KEYSPACE search WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
                CREATE TABLE search.items (shop int, id int, code text, PRIMARY KEY (shop, id)) WITH cdc = true;
                INSERT INTO search.items (shop, id, code) VALUES (1, 1, '10');
                INSERT INTO search.items (shop, id, code) VALUES (1, 2, 'secret');
                """);
        ObjectNode config = (ObjectNode)
                JSON.readTree(new File("../examples/elasticsearch-sink.json")).get("config");
        config.put("topics.regex", "cdc-rows\\.search\\..*")
                .put("connection.url", endpoints.elasticsearch())
                .put("index.name.format", "mine")
                .put("key.converter.schema.registry.url", endpoints.registry())
                .put("value.converter.schema.registry.url", endpoints.registry());
        call("PUT", connector + "/config", config);
        try {
            assertThat(await().atMost(Stack.TIMEOUT).until(this::setAsideReasons, text -> !text.isEmpty()))
                    .contains("column \"code\"")
                    .doesNotContain("secret");
            awaitIds("1:1");

            config.put("errors.tolerance", "all")
                    .put("errors.deadletterqueue.topic.name", DEAD_LETTERS)
                    .put("errors.deadletterqueue.topic.replication.factor", "1")
                    .put("errors.deadletterqueue.context.headers.enable", "true");
            call("PUT", connector + "/config", config);
            // The row that was set aside goes to the queue when it is next tried.
            Stack.execute("INSERT INTO search.items (shop, id, code) VALUES (1, 3, '30')");
            Stack.execute("DELETE FROM search.items WHERE shop = 1 AND id < 2");

            awaitIds("1:3");
            assertThat(deadLetterReason())
                    .contains("search.items", "column \"code\"")
                    .doesNotContain("secret");
        } finally {
            call("DELETE", connector, null);
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aNameThatComesBackWithAnotherTypeIsSearchedAsThatType() throws Exception {
        Stack.play("search_retyped", """
                CREATE KEYSPACE search_retyped WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
                USE search_retyped;
                CREATE TABLE jobs (id int PRIMARY KEY, name text, due bigint) WITH cdc = true;
                CREATE TABLE "Jobs" (id int PRIMARY KEY, name text) WITH cdc = true;
                INSERT INTO jobs (id, name, due) VALUES (1, 'old', 1900000000000);
                INSERT INTO jobs (id, name) VALUES (2, 'untouched');
                -- check
                INSERT INTO "Jobs" (id, name) VALUES (1, 'another table');
                ALTER TABLE jobs DROP due;
                ALTER TABLE jobs ADD due timestamp;
                INSERT INTO jobs (id, due) VALUES (3, '2030-06-01 00:00:00+0000');
                """);

        JsonNode found = call("POST", endpoints.elasticsearch() + "/search_retyped.jobs/_search", JSON.readTree("""
                {"query": {"range": {"due": {"gte": "2030-01-01"}}}}"""));
        assertThat(found.findValuesAsText("_id")).containsExactly("3");
    }

    private String setAsideReasons() throws Exception {
        try (Admin admin = Stack.admin()) {
            return admin
                    .listConsumerGroupOffsets("connect-search")
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .values()
                    .stream()
                    .map(offset -> SinkNote.parse(offset.metadata()).setAsideReason())
                    .collect(Collectors.joining());
        }
    }

    private void awaitIds(String... ids) {
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(call("GET", endpoints.elasticsearch() + "/mine-v1/_search", null)
                                .findValuesAsText("_id"))
                        .containsExactlyInAnyOrder(ids));
    }

    private String deadLetterReason() {
        Map<String, Object> settings = Map.of("bootstrap.servers", endpoints.kafka(), "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(DEAD_LETTERS, 0)));
            var headers = consumer.poll(Stack.TIMEOUT).iterator().next().headers();
            return new String(
                    headers.lastHeader("__connect.errors.exception.message").value(), UTF_8);
        }
    }

    /** The worker answers 409 while it shares out tasks, and 404 until a new connector has a status. */
    private static JsonNode call(String method, String url, JsonNode body) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body == null ? "" : body.toString()))
                .build();
        HttpResponse<String> reply = await().atMost(Stack.TIMEOUT)
                .until(
                        () -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()),
                        each -> each.statusCode() != 409 && each.statusCode() != 404);
        assertThat(reply.statusCode()).as(reply.body()).isLessThan(300);
        return JSON.readTree(reply.body());
    }
}
