package io.tailrace.sink.elasticsearch.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ElasticsearchClientTest {
    @Test
    void anAnswerThatStallsIsAnOutage() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().flush();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        ElasticsearchClient client = new ElasticsearchClient(
                new ElasticsearchSettings(Map.of("connection.url", url, "read.timeout.ms", "500")));
        try {
            assertThatThrownBy(() -> client.send("GET", "/_cluster/health", null))
                    .isInstanceOf(TargetUnavailableException.class)
                    .hasMessageContaining("read.timeout.ms");
        } finally {
            server.stop(0);
        }
    }
}
