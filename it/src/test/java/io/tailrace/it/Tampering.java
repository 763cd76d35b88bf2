package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import redis.clients.jedis.Jedis;

/** Changes the shared sandbox's sinks behind the pipeline's back. */
public final class Tampering {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Tampering() {}

    public static void postgres(String sql) throws SQLException {
        try (Connection connection = Stack.postgres()) {
            connection.createStatement().execute(sql);
        }
    }

    public static JsonNode elasticsearch(String method, String path, String body)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(Stack.endpoints().elasticsearch() + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 201);
        return JSON.readTree(response.body());
    }

    /** A new connection, for the caller to close. */
    public static Jedis redis() {
        return new Jedis(URI.create(Stack.endpoints().redis()));
    }
}
