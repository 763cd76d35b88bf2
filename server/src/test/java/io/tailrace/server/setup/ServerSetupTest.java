package io.tailrace.server.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.apply.file.PipelineFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerSetupTest {
    @TempDir
    Path scratch;

    private Path agentFile() {
        return scratch.resolve("dir").resolve(ServerSetup.AGENT_FILE);
    }

    private ServerSetup prepare(String address, String addresses) throws Exception {
        PipelineFile file = PipelineFile.read(Files.writeString(scratch.resolve("p.yaml"), addresses + "sinks: {}"));
        try (ServerFolder folder = ServerFolder.open(scratch.resolve("dir"))) {
            return ServerSetup.prepare(folder, Listening.of(address, null, 9092, 8081, 8083, 8084), file, Map.of());
        }
    }

    @Test
    void offLoopbackTheAgentsFileGetsALoginAndACertificateThatStayTheSame() throws Exception {
        prepare("localhost", "");
        Credentials first = prepare("cdc.example", "").credentials();

        assertThat(prepare("cdc.example", "").credentials()).isEqualTo(first);
        assertThat(agentFile())
                .content()
                .contains(
                        "kafka.security.protocol=SASL_SSL",
                        "offset.backing.store.dir=/var/lib/tailrace/agent",
                        "schema.registry.url=https://cdc.example:8081",
                        first.password(),
                        first.certificate())
                .doesNotContain(first.storePassword(), "connect.");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(agentFile())))
                .isEqualTo("rw-------");
        assertThat(prepare("other.example", "").credentials().certificate()).isNotEqualTo(first.certificate());
    }

    @Test
    void aUsersLinesOutlastARestartAndTheServersOldOnesDoNot() throws Exception {
        prepare("cdc.example", "");
        Files.writeString(agentFile(), "column.exclude.list=a.b.c\n" + Files.readString(agentFile()));

        prepare("localhost", "");

        assertThat(agentFile())
                .content()
                .containsOnlyOnce("column.exclude.list=a.b.c")
                .containsOnlyOnce("kafka.bootstrap.servers=127.0.0.1:9092")
                .doesNotContain("sasl", "cdc.example");
    }

    @Test
    void theRegistryChangesOnlyTogetherWithKafka() throws Exception {
        prepare("localhost", "registry: http://never-used\n");
        prepare("localhost", "").tieRegistryToKafka();

        assertThatThrownBy(() -> prepare("localhost", "registry: http://r\n"))
                .hasMessageContaining("only together with Kafka");
        assertThat(prepare("localhost", "registry: http://r\nkafka: k:1\n").runsRegistry())
                .isFalse();
    }

    @Test
    void aFolderWithOtherFilesOfItsNamesIsRefused() throws Exception {
        Files.createDirectories(scratch.resolve("dir/kafka"));

        assertThatThrownBy(() -> prepare("localhost", "")).hasMessageContaining("which a server would overwrite");
    }
}
