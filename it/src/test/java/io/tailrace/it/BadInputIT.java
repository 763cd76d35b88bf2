package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each case takes settings that work, spoils one thing, and expects one line that names it. */
class BadInputIT {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"agent", "reconciler"})
    void aMisspeltSettingGetsTheNearestRealName(String service) throws Exception {
        assertThat(errorOf(service, "topic.partitons", "4")).contains("topic.partitons", "topic.partitions");
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent", "reconciler"})
    void aMissingFileIsNamed(String service) throws Exception {
        Path absent = scratch.resolve("absent.properties");

        assertThat(Run.tailrace(scratch, service, "--config", absent).onlyError())
                .contains(absent.toString());
    }

    @Test
    void aMissingCdcRawIsNamed() throws Exception {
        Path absent = scratch.resolve("absent");

        assertThat(errorOfAgentWith("cdc_raw_directory", absent)).contains("cdc_raw", absent.toString());
    }

    @Test
    void aSecondAgentOnANodeIsRefusedAlsoWithAStateFolderOfItsOwn() throws Exception {
        Path cdcRaw = Stack.sandbox().folder("cassandra-1").resolve("cdc_raw");

        assertThat(errorOfAgentWith("cdc_raw_directory", cdcRaw)).contains("Another agent is using " + cdcRaw);
    }

    @Test
    void cdcThatIsOffIsNamed() throws Exception {
        assertThat(errorOfAgentWith("cdc_enabled", false)).contains("cdc_enabled: true");
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @CsvSource({"cassandra.contact.point, ''", "kafka.bootstrap.servers, ''", "schema.registry.url, http://"})
    void anAgentNamesAnUnreachableServerAndWaits(String setting, String scheme) throws Exception {
        try (Socket reserved = closedPort()) {
            String address = "127.0.0.1:" + reserved.getLocalPort();

            try (Run agent = Run.start(scratch, "agent", "--config", spoilt("agent", setting, scheme + address))) {
                await().atMost(Stack.TIMEOUT)
                        .untilAsserted(() -> assertThat(agent.outSoFar() + agent.errSoFar())
                                .containsPattern(address + ".* The agent waits"));
            }
        }
    }

    @Test
    void aSinkOnAChangeTopicIsToldTheRowTopic() throws Exception {
        HttpClient http = HttpClient.newHttpClient();
        String connectors = Stack.endpoints().connect() + "/connectors/";
        String working = http.send(
                        HttpRequest.newBuilder(URI.create(connectors + "postgres/config"))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
        ObjectNode settings = (ObjectNode) new ObjectMapper().readTree(working);
        settings.put("topics", "cdc.shop.orders").remove(List.of("name", "topics.regex"));

        HttpResponse<String> reply = http.send(
                HttpRequest.newBuilder(URI.create(connectors + "mistaken/config"))
                        .header("Content-Type", "application/json")
                        .PUT(HttpRequest.BodyPublishers.ofString(settings.toString()))
                        .build(),
                HttpResponse.BodyHandlers.ofString());

        assertThat(reply.statusCode()).isEqualTo(400);
        assertThat(reply.body()).contains("cdc-rows.shop.orders");
    }

    private String errorOfAgentWith(String yamlSetting, Object value) throws IOException, InterruptedException {
        String yaml = Files.readString(Stack.sandbox().folder("cassandra-1").resolve("cassandra.yaml"));
        Path cdcRaw = Files.createDirectory(scratch.resolve("cdc_raw"));
        String others = yaml.replaceAll("(?m)^cdc_raw_directory:.*", "cdc_raw_directory: " + cdcRaw)
                .replaceAll("(?m)^" + yamlSetting + ":.*\n", "");
        Path file = Files.writeString(scratch.resolve("cassandra.yaml"), others + yamlSetting + ": " + value + "\n");
        return errorOf("agent", "cassandra.config", file.toString());
    }

    private String errorOf(String service, String setting, String value) throws IOException, InterruptedException {
        return Run.tailrace(scratch, service, "--config", spoilt(service, setting, value))
                .onlyError();
    }

    private Path spoilt(String service, String setting, String value) throws IOException {
        boolean isAgent = service.equals("agent");
        Path working = Stack.sandbox().folder(isAgent ? "agent-1" : service).resolve(service + ".properties");
        Properties settings = new Properties();
        try (InputStream in = Files.newInputStream(working)) {
            settings.load(in);
        }
        settings.put(
                isAgent ? "offset.backing.store.dir" : "state.dir",
                scratch.resolve("state").toString());
        if (isAgent && !setting.equals("cassandra.config")) {
            settings.put(
                    "cassandra.cdc.raw.dir",
                    Files.createDirectory(scratch.resolve("cdc_raw")).toString());
        }
        settings.put("metrics.port", "-1");
        settings.put(setting, value);
        Path file = scratch.resolve("spoilt.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            settings.store(out, null);
        }
        return file;
    }

    /** A port that is ours and refuses connections: bound, but not listening. */
    private static Socket closedPort() throws IOException {
        Socket socket = new Socket();
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return socket;
    }
}
