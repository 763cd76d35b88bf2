package io.tailrace.pipeline.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.registry.ScriptedRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The faults. The commands' own tests read a real worker. */
class ConnectClientTest {
    @TempDir
    Path folder;

    private Optional<ConnectClient> client(String lines) throws IOException {
        Path file = Files.writeString(folder.resolve("tailrace.properties"), """
                topic.prefix=cdc
                kafka.bootstrap.servers=127.0.0.1:9092
                schema.registry.url=http://127.0.0.1:8081
                """ + lines);
        return ConnectClient.of(PipelineSettings.load(file, PipelineSettings.definition()));
    }

    @Test
    void namesEachFaultWithoutASecret() throws IOException {
        assertThat(client("")).isEmpty();
        assertThatThrownBy(() -> client("connect.url=http://me:secret@127.0.0.1:8083"))
                .hasMessageContaining("connect.basic.auth.user.info")
                .hasMessageNotContaining("secret");
        try (ScriptedRegistry server = new ScriptedRegistry()) {
            ConnectClient client = client("connect.url=" + server.url() + "/").orElseThrow();
            server.answer(401, "{}");
            server.answer(200, "<html>secret");
            server.answer(200, "[]");

            assertThatThrownBy(client::connectors).hasMessageContaining("refuses the login");
            assertThatThrownBy(client::connectors)
                    .hasMessageContaining("is not Connect's")
                    .hasNoCause();
            assertThatThrownBy(client::connectors).hasMessageContaining("is not Connect's");
            assertThatThrownBy(client::plugins).hasMessageContaining("HTTP 503");
        }
    }
}
