package io.tailrace.pipeline.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineSettingsTest {
    private static final String VALID = """
            topic.prefix=cdc
            kafka.bootstrap.servers=127.0.0.1:9092
            schema.registry.url=http://127.0.0.1:8081
            state.dir=state
            """;

    @TempDir
    Path folder;

    private PipelineSettings load(byte[] content) throws IOException {
        return load(Files.write(folder.resolve("service.properties"), content));
    }

    private static PipelineSettings load(Path file) {
        return PipelineSettings.load(
                file,
                PipelineSettings.definition()
                        .define("state.dir", ConfigDef.Type.STRING, ConfigDef.Importance.HIGH, "It holds the state."));
    }

    @Test
    void readsTheFileHoweverAnEditorSavedIt() throws IOException {
        for (byte[] content : List.of(
                VALID.getBytes(UTF_8),
                ("\uFEFF" + VALID.replace("\n", " \t\r\n")).getBytes(UTF_8),
                ("# a comment \\\n" + VALID.replace("=", " : ").strip()).getBytes(UTF_8),
                VALID.replace("=", "=\\\n   ").getBytes(UTF_8))) {
            PipelineSettings settings = load(content);

            assertThat(settings.topicPrefix()).isEqualTo("cdc");
            assertThat(settings.bootstrapServers()).isEqualTo("127.0.0.1:9092");
            assertThat(settings.path("state.dir")).isEqualTo(folder.resolve("state"));
            assertThat(settings.topicPartitions()).isEqualTo(4);
        }
    }

    @Test
    void fillsInVariablesAndFiles() throws IOException {
        Files.writeString(folder.resolve("token"), "\uFEFFa$1\\${env:PATH}\r\n");
        Files.writeString(folder.resolve("logins.properties"), "other=x\r\nkafka = b c \r\n");

        PipelineSettings settings = load((VALID + """
                        bearer.auth.token=${file:token}
                        kafka.client.id=${env:PATH}
                        kafka.sasl.jaas.config=Login a="${file:token}" b="${file:%s:kafka}";
                        kafka.ssl.key.password=${vault:kafka:key}
                        """.formatted(folder.resolve("logins.properties"))).getBytes(UTF_8));

        assertThat(settings.secret("bearer.auth.token")).isEqualTo("a$1\\${env:PATH}");
        assertThat(settings.clientProperties())
                .containsEntry("client.id", System.getenv("PATH"))
                .containsEntry("sasl.jaas.config", "Login a=\"a$1\\${env:PATH}\" b=\"b c\";")
                .containsEntry("ssl.key.password", "${vault:kafka:key}");
    }

    @Test
    void producerSettingsReachOnlyProducers() throws IOException {
        PipelineSettings settings =
                load((VALID + "kafka.client.id=all\nkafka.producer.client.id=mine\nkafka.my.plugin=x").getBytes(UTF_8));

        assertThat(settings.clientProperties())
                .isEqualTo(Map.of("bootstrap.servers", "127.0.0.1:9092", "client.id", "all", "my.plugin", "x"));
        assertThat(settings.producerProperties()).containsEntry("client.id", "mine");
    }

    /** Each line replaces the one with the same name, or else is added as line 5. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "topic.prefx=a | line 5: there is no setting topic.prefx. Did you mean topic.prefix?",
                "TOPIC_PREFIX=a | Did you mean topic.prefix?",
                "bootstrap.servers=a:1 | Did you mean kafka.bootstrap.servers?",
                "kafka.producer.lingr.ms=5 | Did you mean kafka.producer.linger.ms?",
                "topic.prefix : b | line 5: topic.prefix is also set on line 1",
                "state.dir= | state.dir is not set. It holds the state.",
                "state.dir=\"state\" | has quotes or a comment",
                "state.dir=state # here | has quotes or a comment",
                "state.dir=C:\\users | line 4: a backslash",
                "state.dir=${HOME}/state | Write ${env:NAME}",
                "state.dir=$HOME/state | Write ${env:NAME}",
                "state.dir=${env:TAILRACE_NO_SUCH} | line 4: cannot fill in state.dir. The environment variable TAILRACE_NO_SUCH is not set",
                "state.dir=${env:DIR:-secret} | the variable's name alone",
                "state.dir=${env:DIR | closing }",
                "kafka.ssl.key.password=${file:absent} | absent does not exist",
                "kafka.ssl.key.password=${file:service.properties:key} | has no line key=",
                "topic.prefix=a b | letters, digits",
                "topic.prefix=cdc-rows | may not end in -rows",
                "topic.partitions=secret | topic.partitions must be a whole number",
                "topic.partitions=0 | at least 1",
                "topic.replication.factor=0 | or -1",
                "kafka.bootstrap.servers=secret | host:port",
                "schema.registry.url=me:secret@127.0.0.1 | http://host:port",
                "basic.auth.user.info=secret | user:password",
                "secretHalfOfAToken== | line 5 is not a known setting"
            })
    void namesTheFaultInOneLineWithoutTheValue(String line, String expected) {
        String name = line.substring(0, line.indexOf('=') + 1);
        String content = !name.isEmpty() && VALID.lines().anyMatch(each -> each.startsWith(name))
                ? String.join(
                        "\n",
                        VALID.lines()
                                .map(each -> each.startsWith(name) ? line : each)
                                .toList())
                : VALID + line;

        assertThatThrownBy(() -> load(content.getBytes(UTF_8)))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("service.properties", expected)
                .hasMessageNotContainingAny("\n", "secret");
    }

    @Test
    void refusesWhatIsNoSettingsFile() {
        assertThatThrownBy(() -> load(folder.resolve("absent"))).hasMessageContaining("does not exist");
        assertThatThrownBy(() -> load(folder)).hasMessageContaining("is a folder");
        assertThatThrownBy(() -> load(new byte[2 << 20])).hasMessageContaining("over 1 MiB");
        assertThatThrownBy(() -> load("state.dir=größe".getBytes(ISO_8859_1))).hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> load(VALID.getBytes(UTF_16))).hasMessageContaining("Save it as UTF-8");
        assertThatThrownBy(() -> load(new byte[0])).hasMessageContaining("topic.prefix is not set");
    }
}
