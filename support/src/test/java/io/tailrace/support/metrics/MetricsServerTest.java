package io.tailrace.support.metrics;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsServerTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    Path dir;

    private volatile Duration lag = Duration.ofMillis(1500);
    private final TableCounter counter = new TableCounter();
    private final Monitored service = new Monitored() {
        @Override
        public Duration lag() {
            return lag;
        }

        @Override
        public Optional<String> problem(boolean lagsTooMuch) {
            return lagsTooMuch ? Optional.of("It is behind.") : Optional.empty();
        }

        @Override
        public void writeTo(Scrape scrape) {
            counter.writeTo(scrape.counter("things_total", "Things."));
        }
    };

    private MetricsServer start(int usualPort, String settings) throws IOException {
        Path file = Files.writeString(dir.resolve("test.properties"), settings);
        Settings loaded =
                new Settings(file, Settings.read(file), MetricsSettings.define(new ConfigDef()), "kafka.", List.of());
        return MetricsServer.start(loaded, "test", usualPort, service);
    }

    private static HttpResponse<String> ask(MetricsServer server, String method, String path) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .timeout(Duration.ofSeconds(8))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void healthFollowsTheLagAndItsLimit() throws Exception {
        try (MetricsServer server = start(0, "health.max.lag.ms=5000")) {
            assertThat(ask(server, "GET", "/health").statusCode()).isEqualTo(200);
            assertThat(ask(server, "GET", "/metrics").body())
                    .contains("\ntailrace_test_healthy 1\n", "\ntailrace_test_lag_seconds 1.5\n");

            lag = Duration.ofSeconds(6);
            assertThat(ask(server, "GET", "/health").body()).isEqualTo("It is behind.\n");
            assertThat(ask(server, "HEAD", "/health").statusCode()).isEqualTo(503);
            assertThat(ask(server, "GET", "/metrics").body()).contains("\ntailrace_test_healthy 0\n");
            assertThat(ask(server, "GET", "/").statusCode()).isEqualTo(404);
            assertThat(ask(server, "POST", "/health").statusCode()).isEqualTo(405);
        }
    }

    @Test
    void labelsStayTextAndLargeCountsStayExact() throws Exception {
        counter.add(new TableName("a\"b\\", "c\nd"), 12_345_678_901L);
        counter.startAtZero(new TableName("k", "t"));
        try (MetricsServer server = start(0, "")) {
            assertThat(ask(server, "GET", "/metrics").body().lines())
                    .contains(
                            "# TYPE things_total counter",
                            "things_total{keyspace=\"a\\\"b\\\\\",table=\"c\\nd\"} 12345678901",
                            "things_total{keyspace=\"k\",table=\"t\"} 0");
        }
    }

    @Test
    void aTakenPortIsLeftUnlessItWasAskedFor() throws Exception {
        try (MetricsServer first = start(0, "");
                MetricsServer second = start(first.port(), "")) {
            assertThat(second.port()).isNotEqualTo(first.port());
            assertThat(ask(second, "GET", "/health").statusCode()).isEqualTo(200);
            assertThatThrownBy(() -> start(0, "metrics.port=" + first.port()))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContainingAll("line 1: metrics.port", "a port of its own");
        }
    }

    @Test
    void itTakesOneLoopbackAddressAndNoOther() throws Exception {
        try (MetricsServer server = start(0, "");
                ServerSocket beside =
                        new ServerSocket(server.port(), 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 2}))) {
            assertThat(beside.getLocalPort()).isEqualTo(server.port());
        }
    }

    @Test
    void itCanBeSwitchedOffAndRefusesWhatIsNoPort() throws Exception {
        try (MetricsServer server = start(0, "metrics.port=-1")) {
            assertThat(server.port()).isEqualTo(-1);
        }
        assertThatThrownBy(() -> start(0, "metrics.port=70000")).hasMessageContainingAll("metrics.port", "65535");
    }

    @Test
    void aClientThatStallsHoldsUpNoOther() throws Exception {
        try (MetricsServer server = start(0, "");
                Socket stalled = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            stalled.getOutputStream().write("GET /met".getBytes(US_ASCII));
            assertThat(ask(server, "GET", "/health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aFolderIsMeasuredThroughALink() throws Exception {
        Files.write(Files.createDirectories(dir.resolve("real/inner")).resolve("a"), new byte[7]);
        Files.write(dir.resolve("real/b"), new byte[5]);
        assertThat(FolderSize.of(Files.createSymbolicLink(dir.resolve("link"), dir.resolve("real"))))
                .isEqualTo(12);
        assertThat(FolderSize.of(dir.resolve("missing"))).isZero();
    }
}
