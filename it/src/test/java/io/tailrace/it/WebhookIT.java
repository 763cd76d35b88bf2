package io.tailrace.it;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of the webhook sink, in the shared worker, fed from Cassandra. */
class WebhookIT {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String SECRET = "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb3IgbW9yZQ==";

    private final Map<Integer, String> rows = new ConcurrentHashMap<>();
    private final AtomicInteger requests = new AtomicInteger();

    @TempDir
    Path scratch;

    /** It keeps a copy by the order of arrival alone, and fails two of its first requests. */
    private void receive(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode events = JSON.readTree(exchange.getRequestBody()).at("/data/events");
            int status = Map.of(1, 500, 3, 429).getOrDefault(requests.incrementAndGet(), 204);
            if (status == 204) {
                events.forEach(event -> rows.compute(
                        event.at("/key/id").asInt(),
                        (id, old) -> event.at("/after/v").textValue()));
            } else if (status == 429) {
                exchange.getResponseHeaders().set("Retry-After", "1");
            }
            exchange.sendResponseHeaders(status, -1);
        }
    }

    @Test
    @SuppressWarnings("try") // The connector only has to run.
    void afterAWaitAFlakyReceiverHasWhatASelectReturns() throws Exception {
        Stack.createKeyspace("hooked");
        SandboxSinks.createTable("hooked.t", 50);
        Stack.awaitEqual("hooked");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/hook", this::receive);
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
        try (var sink = new ExampleConnector(
                "webhook-sink.json", "hook", "hooked", Map.of("connection.url", url, "secret", SECRET))) {
            await().atMost(Stack.TIMEOUT).until(() -> requests.get() > 0);
            for (int id = 0; id < 60; id++) {
                SandboxSinks.write("hooked.t", id % 20, "version " + id);
            }
            Stack.execute("DELETE FROM hooked.t WHERE id IN (3, 30)");

            Run.tailrace(
                            scratch,
                            "wait",
                            "--sink",
                            "hook",
                            "--config",
                            Stack.sandbox().settingsFile())
                    .assertStatus(0);

            assertThat(rows)
                    .hasSize(48)
                    .isEqualTo(Stack.source().session().execute("SELECT id, v FROM hooked.t").all().stream()
                            .collect(toMap(row -> row.getInt("id"), row -> row.getString("v"))));
            assertThat(requests).hasValueGreaterThan(3);
        } finally {
            server.stop(0);
        }
    }
}
