package io.tailrace.bench.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.support.http.HttpCaller;
import java.io.IOException;
import java.time.Duration;

/** Requests to Connect and Elasticsearch. */
public final class JsonRequests {
    static final ObjectMapper MAPPER = new ObjectMapper();

    private static final HttpCaller HTTP = new HttpCaller(null, Duration.ofMinutes(5), Integer.MAX_VALUE);

    private JsonRequests() {}

    public static JsonNode get(String url) throws IOException {
        return send("GET", url, new byte[0]);
    }

    public static JsonNode send(String method, String url, byte[] body) throws IOException {
        HttpCaller.Answer answer = HTTP.send(HttpCaller.request(method, url, null, HttpCaller.JSON, body));
        if (!answer.isOk()) {
            throw new IOException(method + " " + url + " failed: " + answer.text());
        }
        return answer.json();
    }
}
