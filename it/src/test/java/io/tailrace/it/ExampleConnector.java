package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sandbox.layout.Endpoints;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A connector from a file in {@code examples}, in the shared worker, that copies one keyspace to its own database. */
final class ExampleConnector implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final String name;
    private final String jdbcUrl;

    /**
     * @param name of the connector and of the database
     * @param changes a null removes the setting
     */
    ExampleConnector(String file, String name, String keyspace, Map<String, String> changes) throws Exception {
        Endpoints endpoints = Stack.endpoints();
        this.name = name;
        this.jdbcUrl = endpoints.jdbcUrl().replaceFirst("/postgres$", "/" + name);
        try (Connection postgres = Stack.postgres()) {
            postgres.createStatement().execute("CREATE DATABASE " + name);
        }
        ObjectNode example = (ObjectNode) JSON.readTree(new File("../examples/" + file));
        ObjectNode config = example.put("name", name)
                .withObject("config")
                .put("topics.regex", "cdc-rows\\." + keyspace + "\\..*")
                .put("connection.url", jdbcUrl)
                .put("key.converter.schema.registry.url", endpoints.registry())
                .put("value.converter.schema.registry.url", endpoints.registry());
        changes.forEach(config::put);
        config.removeNulls();
        request("POST", "/connectors", example.toString());
    }

    static JsonNode get(String path) {
        return request("GET", path, "");
    }

    /** Waits until a query's first column is as expected, and gives up at once if the connector fails. */
    void awaitRows(String sql, Callable<List<String>> expected) {
        await(name)
                .atMost(Stack.TIMEOUT)
                .pollInSameThread()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .failFast(() -> assertThat(
                                get("/connectors?expand=status").path(name).findValuesAsText("trace"))
                        .isEmpty())
                .untilAsserted(() -> assertThat(query(sql)).containsExactlyInAnyOrderElementsOf(expected.call()));
    }

    List<String> query(String sql) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Connection database = DriverManager.getConnection(jdbcUrl, Endpoints.POSTGRES_USER, "")) {
            ResultSet result = database.createStatement().executeQuery(sql);
            while (result.next()) {
                values.add(result.getString(1));
            }
        }
        return values;
    }

    /** The worker answers 409 while it shares out another connector's tasks. */
    static JsonNode request(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(Stack.endpoints().connect() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", "application/json")
                .build();
        HttpResponse<String> response = await().atMost(Stack.TIMEOUT)
                .until(
                        () -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()),
                        reply -> reply.statusCode() != 409);
        assertThat(response.statusCode()).as(response.body()).isLessThan(300);
        try {
            return JSON.readTree(response.body());
        } catch (IOException e) {
            throw new AssertionError(response.body(), e);
        }
    }

    @Override
    public void close() {
        request("DELETE", "/connectors/" + name, "");
    }
}
