package io.tailrace.sink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Stands before the real server, and adds the limits of Elastic's Serverless: it refuses and hides most settings. */
final class ServerlessProxy implements AutoCloseable {
    /** Of those that Elasticsearch's source marks as public there, the ones that these tests meet. */
    private static final Set<String> PUBLIC = Set.of(
            "index.hidden",
            "index.refresh_interval",
            "index.mapping.total_fields.limit",
            "index.mapping.exclude_source_vectors");

    private final HttpCaller http = new HttpCaller(null, Duration.ofSeconds(60), Integer.MAX_VALUE);
    private final HttpServer proxy = HttpServer.create(Ports.loopback(0), 0);

    ServerlessProxy() throws IOException {
        proxy.createContext("/", this::answer);
        proxy.start();
    }

    String url() {
        return "http://127.0.0.1:" + proxy.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String method = exchange.getRequestMethod();
        String path = exchange.getRequestURI().toString();
        byte[] body = exchange.getRequestBody().readAllBytes();
        List<String> refused = !method.equals("PUT")
                ? List.of()
                : names("", Server.JSON.readTree(body).at(path.contains("/_settings") ? "" : "/settings"))
                        .filter(name -> !PUBLIC.contains(name))
                        .toList();
        if (path.startsWith("/_cluster/")) {
            refuse(exchange, 410, "api_not_available_exception", "Request for uri [" + path + "] exists but is");
        } else if (!refused.isEmpty()) {
            refuse(exchange, 400, "illegal_argument_exception", "Settings [" + String.join(",", refused) + "] are");
        } else {
            HttpCaller.Answer real = http.send(HttpCaller.request(
                    method, Server.ELASTICSEARCH.url() + path, null, HttpCaller.JSON, body.length == 0 ? null : body));
            JsonNode reply = Server.JSON.readTree(real.body());
            reply.findValues("settings").forEach(settings -> hide("", settings));
            send(exchange, real.status(), reply);
        }
    }

    private static Stream<String> names(String prefix, JsonNode settings) {
        return settings.propertyStream()
                .flatMap(each -> each.getValue().isObject()
                        ? names(prefix + each.getKey() + ".", each.getValue())
                        : Stream.of(prefix + each.getKey()));
    }

    /** Returns whether nothing is left. */
    private static boolean hide(String prefix, JsonNode settings) {
        settings.properties()
                .removeIf(each -> each.getValue().isObject()
                        ? hide(prefix + each.getKey() + ".", each.getValue())
                        : !PUBLIC.contains(prefix + each.getKey()));
        return settings.isEmpty();
    }

    private static void refuse(HttpExchange exchange, int status, String type, String subject) throws IOException {
        ObjectNode reply = Server.JSON.createObjectNode();
        reply.putObject("error")
                .put("type", type)
                .put("reason", subject + " not available when running in serverless mode");
        send(exchange, status, reply);
    }

    private static void send(HttpExchange exchange, int status, JsonNode reply) throws IOException {
        byte[] bytes = reply.toString().getBytes(UTF_8);
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    @Override
    public void close() {
        proxy.stop(0);
    }
}
