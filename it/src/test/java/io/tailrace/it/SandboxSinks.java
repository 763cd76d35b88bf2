package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.pipeline.topics.SinkNote;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;

/** The three connectors of the shared sandbox, and what an operator can do to them and their targets. */
final class SandboxSinks {
    static final List<String> ALL = List.of("postgres", "elasticsearch", "redis");

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private SandboxSinks() {}

    /** A table with the key {@code id} and the text {@code v}, in a keyspace that is there. */
    static void createTable(String table, int rows) {
        Stack.source().changeSchema("CREATE TABLE " + table + " (id int PRIMARY KEY, v text) WITH cdc = true");
        IntStream.range(0, rows).forEach(id -> write(table, id, "first"));
    }

    static void write(String table, int id, String v) {
        Stack.source().session().execute("INSERT INTO " + table + " (id, v) VALUES (?, ?)", id, v);
    }

    /** What the connector has committed for each partition of the table's row topic. */
    static List<SinkNote> notes(String connector, String table) throws Exception {
        try (Admin admin = Stack.admin()) {
            return admin
                    .listConsumerGroupOffsets("connect-" + connector)
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .entrySet()
                    .stream()
                    .filter(each -> each.getKey().topic().equals("cdc-rows." + table))
                    .map(each -> SinkNote.parse(each.getValue().metadata()).withWatermark(SinkNote.UNTOLD))
                    .toList();
        }
    }

    static void awaitNote(String connector, String table, Predicate<SinkNote> expected) {
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(
                        () -> assertThat(notes(connector, table)).as(connector).anyMatch(expected));
    }

    /** Until no sink has anything to say of the table. */
    static void awaitQuiet(String table) {
        for (String sink : ALL) {
            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(notes(sink, table))
                            .as(sink)
                            .hasSize(Stack.PARTITIONS)
                            .containsOnly(SinkNote.NONE));
        }
    }

    static void stop(List<String> connectors) {
        connectors.forEach(name -> ExampleConnector.request("PUT", "/connectors/" + name + "/stop", ""));
        await().atMost(Stack.TIMEOUT)
                .until(() -> connectors.stream()
                        .allMatch(name -> ExampleConnector.get("/connectors/" + name + "/status")
                                .path("tasks")
                                .isEmpty()));
    }

    static void resume(List<String> connectors) {
        connectors.forEach(name -> ExampleConnector.request("PUT", "/connectors/" + name + "/resume", ""));
    }

    static void assertNoTaskHasFailed() {
        JsonNode connectors = ExampleConnector.get("/connectors?expand=status");
        assertThat(ALL.stream().flatMap(name -> connectors.path(name).findValuesAsText("trace").stream()))
                .isEmpty();
    }

    static void sql(String statement) throws SQLException {
        try (Connection postgres = Stack.postgres()) {
            postgres.createStatement().execute(statement);
        }
    }

    static void elasticsearch(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(Stack.endpoints().elasticsearch() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> reply = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    }
}
