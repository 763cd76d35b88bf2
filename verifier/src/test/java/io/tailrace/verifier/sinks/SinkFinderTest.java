package io.tailrace.verifier.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.pipeline.connect.ConnectorInfo;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which connectors are compared. No reader connects before it is used. */
class SinkFinderTest {
    @TempDir
    Path folder;

    private static VerifiedSink sink(String className, String url, String more) {
        Map<String, String> config = new HashMap<>(Map.of("connector.class", className, "connection.url", url));
        for (String setting : more.split(" ", -1)) {
            config.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }

        return SinkFinder.of(new ConnectorInfo("s", "sink", config, "RUNNING", List.of("RUNNING")), false);
    }

    @ParameterizedTest
    @CsvSource({
        "mode=soft-delete,,",
        "value.converter.basic.auth.user.info=${env:LOGIN} table.name.format=${keyspace}.${table},,",
        "transforms=u transforms.u.type=io.tailrace.smt.Unwrap transforms.u.add.fields=op,,",
        "mode=history, every version, false",
        "mode=history connection.password=${env:PASSWORD}, every version, false",
        "transforms=u transforms.u.type=io.tailrace.smt.Unwrap transforms.u.skipped.causes=ttl, drops deletes, false",
        "transforms=u transforms.u.type=io.tailrace.smt.Unwrap transforms.u.delete.tombstone.handling.mode=drop, drops deletes, false",
        "transforms=r transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter, transform r, true",
        "connection.password=${file:/etc/secrets:password}, placeholders in connection.password, true",
        "mode=mirrors, do not work here, true"
    })
    void saysWhyASinkIsNotCompared(String settings, String whyNot, Boolean isRequired) {
        VerifiedSink sink = sink("PostgresSink", "jdbc:postgresql://127.0.0.1/db", settings);

        assertThat(sink.reader() == null).isEqualTo(whyNot != null);
        if (whyNot != null) {
            assertThat(sink.whyNot()).contains(whyNot);
            assertThat(sink.isRequired()).isEqualTo(isRequired);
        }
    }

    @ParameterizedTest
    @CsvSource({"RedisSinkConnector, redis://127.0.0.1", "ElasticsearchSink, http://127.0.0.1"})
    void findsEachSinkByItsProvider(String className, String url) {
        assertThat(sink(className, url, "tasks.max=1").reader()).isNotNull();
    }

    @Test
    void leavesOutCachesAndOtherPeoplesSinks() {
        assertThat(sink("io.tailrace.sink.redis.RedisSinkConnector", "redis://127.0.0.1", "mode=invalidate")
                        .whyNot())
                .contains("stores no rows");
        assertThat(sink("io.confluent.connect.elasticsearch.ElasticsearchSinkConnector", "http://127.0.0.1", "a=b")
                        .whyNot())
                .contains("not one of Tailrace's");
    }

    @Test
    void readsAFileAsAnEditorSavedItAndFillsItsPlaceholders() throws IOException {
        Path secrets = Files.writeString(folder.resolve("secrets"), "password=hunter2\n");
        String json = "{\"name\": \"mine\",\r\n\"config\": {\"connector.class\": \"RedisSink\", \"tasks.max\": 2,"
                + " \"connection.password\": \"${file:" + secrets + ":%s}\"}}";
        ConnectorInfo connector = ConnectorFiles.read(
                Files.writeString(folder.resolve("sink.json"), "\uFEFF" + json.replace("%s", "password")));

        assertThat(connector.groupId()).isEqualTo("connect-mine");
        assertThat(connector.config()).containsEntry("connection.password", "hunter2");
        assertThatThrownBy(() -> ConnectorFiles.read(
                        Files.writeString(folder.resolve("sink.json"), json, StandardCharsets.UTF_16)))
                .hasMessageContaining("is not UTF-8");
        assertThatThrownBy(() -> ConnectorFiles.read(Files.writeString(folder.resolve("sink.json"), json)))
                .hasMessageContaining("placeholder in connection.password");
        assertThatThrownBy(
                        () -> ConnectorFiles.read(Files.writeString(folder.resolve("sink.json"), "{\n\"a\": hunter2}")))
                .hasMessageContaining("line 2 is not JSON")
                .hasMessageNotContaining("hunter2");
    }
}
