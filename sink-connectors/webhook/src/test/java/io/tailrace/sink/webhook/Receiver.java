package io.tailrace.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.standardwebhooks.Webhook;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/** An application's endpoint on loopback. It checks each signature with the specification's library. */
final class Receiver implements AutoCloseable {
    static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("twenty-four bytes or more".getBytes(UTF_8));
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    record Request(String path, Headers headers, String body, int status) {}

    final List<Request> requests = new CopyOnWriteArrayList<>();
    final Map<String, String> answerHeaders = new ConcurrentHashMap<>();
    volatile String secret = SECRET;
    volatile ToIntFunction<String> status = body -> 204;
    private final HttpServer server;

    Receiver() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook/private-token";
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            int code = isSigned(body, exchange.getRequestHeaders()) ? status.applyAsInt(body) : 401;
            requests.add(new Request(exchange.getRequestURI().getPath(), exchange.getRequestHeaders(), body, code));
            answerHeaders.forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(code, -1);
        }
    }

    private boolean isSigned(String body, Headers headers) {
        try {
            new Webhook(secret).verify(body, HttpHeaders.of(headers, (name, value) -> true));
            return true;
        } catch (Exception e) {
            return false;
        }
    }

    /** Those of the requests that it accepted. */
    List<JsonNode> events() throws IOException {
        List<JsonNode> events = new ArrayList<>();
        for (Request request : requests) {
            if (request.status() / 100 == 2) {
                JSON.readTree(request.body()).at("/data/events").forEach(events::add);
            }
        }
        return events;
    }

    /** Each event as its op, its id and its version. */
    List<String> history() throws IOException {
        return events().stream()
                .map(event -> event.get("op").asText() + event.at("/key/id") + "@" + event.get("row_version"))
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
