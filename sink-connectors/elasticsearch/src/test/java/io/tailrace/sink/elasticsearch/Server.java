package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;

/** The two real servers, which the tests share and read without the sink's code. They end with the JVM. */
public enum Server {
    ELASTICSEARCH,
    OPENSEARCH;

    static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private static final HttpClient CLIENT = HttpClient.newHttpClient();
    private static final Sandbox SANDBOX = Sandbox.temporary()
            .only(Part.ELASTICSEARCH, Part.OPENSEARCH)
            .setting(Part.ELASTICSEARCH, "http.max_content_length", "1mb")
            .setting(Part.OPENSEARCH, "http.max_content_length", "1mb")
            .setting(Part.ELASTICSEARCH, "path.repo", "snapshots")
            .setting(Part.OPENSEARCH, "path.repo", "snapshots")
            .start();

    /** For tests to write JSON with single quotes. */
    public static JsonNode json(String text) {
        try {
            return JSON.readTree(text.replace('\'', '"'));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    String url() {
        return this == ELASTICSEARCH
                ? SANDBOX.endpoints().elasticsearch()
                : SANDBOX.endpoints().openSearch();
    }

    void restart() {
        SANDBOX.restart(name().toLowerCase(Locale.ROOT));
    }

    /** @param more names and values in turn */
    Map<String, String> settings(String... more) {
        Map<String, String> settings = new HashMap<>(Map.of("connection.url", url()));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        return settings;
    }

    public JsonNode get(String path) {
        return call("GET", path, "");
    }

    /** Fails unless the server agrees, or lacks what is asked for. */
    public JsonNode call(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + "/" + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build();
        try {
            HttpResponse<String> response = CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() >= 300 && response.statusCode() != 404) {
                throw new AssertionError(method + " " + path + ": " + response.body());
            }
            return JSON.readTree(response.body());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public JsonNode mapping(String index) {
        return get(index + "/_mapping").findPath("mappings");
    }

    /** Empty if the search fails. */
    OptionalInt count(String index) {
        try {
            JsonNode answer = get(index + "/_count");
            return answer.has("count") && answer.at("/_shards/successful").asInt() > 0
                    ? OptionalInt.of(answer.path("count").asInt())
                    : OptionalInt.empty();
        } catch (AssertionError e) {
            return OptionalInt.empty();
        }
    }

    public List<JsonNode> sources(String index) {
        return search(index, "{'match_all': {}}").findValues("_source");
    }

    public List<String> ids(String index) {
        return ids(index, "{'match_all': {}}");
    }

    public List<String> ids(String index, String query) {
        return search(index, query)
                .valueStream()
                .map(hit -> hit.path("_id").asText())
                .toList();
    }

    private JsonNode search(String index, String query) {
        call("POST", index + "/_refresh", "");
        return call("POST", index + "/_search?size=10000", "{'query': " + query + "}")
                .at("/hits/hits");
    }
}
