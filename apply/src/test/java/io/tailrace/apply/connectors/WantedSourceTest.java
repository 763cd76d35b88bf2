package io.tailrace.apply.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.apply.file.PipelineFile;
import io.tailrace.pipeline.config.PipelineSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WantedSourceTest {
    @TempDir
    Path scratch;

    private Map<String, String> config(SecretPolicy secrets, String source, String... shared) throws IOException {
        Path settings = Files.writeString(
                scratch.resolve("tailrace.properties"),
                "topic.prefix=east\nkafka.bootstrap.servers=k:1\nschema.registry.url=http://r\n"
                        + String.join("\n", shared));
        PipelineFile file = PipelineFile.read(Files.writeString(
                scratch.resolve("p.yaml"),
                "scylla:\n  " + source.replace(" / ", "\n  ") + "\nsinks: {s: {type: redis, url: 'redis://c'}}"));
        Deployment deployment = Deployment.of(settings, PipelineSettings.load(settings, PipelineSettings.definition()));
        List<WantedConnector> all = WantedConnector.allOf(file, deployment, secrets);
        assertThat(all.get(0).config().keySet()).noneMatch(name -> name.matches(".*(sasl|partitions).*"));
        return all.get(1).config();
    }

    @Test
    void theSourceGetsThePipelinesKafkaAndTopicSettingsAndNoSecretInClear() throws IOException {
        SecretFolder folder = new SecretFolder(Files.createDirectory(scratch.resolve("secrets")));
        Map<String, String> config = config(
                new SecretPolicy.Stored(folder),
                "nodes: [a, 'b:19042'] / tables: k.one, k.\"Two\" / user: me / password: hunter2 / settings: {tasks.max: 4}",
                "topic.partitions=8",
                "kafka.sasl.jaas.config=hunter3");

        assertThat(config.toString()).doesNotContain("hunter");
        assertThat(folder.fill(config))
                .containsAllEntriesOf(Map.of(
                        "name", "east-scylla",
                        "topic.prefix", "east",
                        "topic.partitions", "8",
                        "kafka.bootstrap.servers", "k:1",
                        "kafka.sasl.jaas.config", "hunter3",
                        "schema.registry.url", "http://r",
                        "scylla.cluster.ip.addresses", "a,b:19042",
                        "scylla.table.names", "k.one,k.Two",
                        "scylla.password", "hunter2",
                        "tasks.max", "4"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "tables: k.t | line 1: scylla has no nodes",
                "nodes: a / tables: [] | line 1: scylla has no tables",
                "nodes: a / tables: [k.*] | line 3: write each table of the source as keyspace.table",
                "node: a / tables: k.t | Did you mean nodes?",
                "nodes: a / tables: k.t / scylla.local.dc: east | Indent it under settings",
                "nodes: a / tables: k.t / settings: {scylla.table.names: k.u} | is made from the source's own keys",
                "nodes: a / tables: k.t / name: s | a sink has the source's name",
                "nodes: a / tables: k.t / user: me / password: hunter2 | line 5: this has a secret in clear",
            })
    void aMistakeIsNamed(String source, String message) {
        assertThatThrownBy(() -> config(new SecretPolicy.ByWorker(), source))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }
}
