package io.tailrace.agent.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.SettingLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumSettingsTest {
    private static final String DEBEZIUM = """
            connector.name=orders
            topic.prefix=shop
            cassandra.config=/etc/cassandra/cassandra.yaml
            offset.backing.store.dir=/var/lib/debezium/offsets
            kafka.producer.bootstrap.servers=unused.invalid:9093
            kafka.producer.security.protocol=SASL_SSL
            kafka.producer.sasl.mechanism=PLAIN
            kafka.producer.linger.ms=20
            key.converter=io.confluent.connect.avro.AvroConverter
            value.converter=io.confluent.connect.avro.AvroConverter
            key.converter.schema.registry.url=http://unused.invalid
            value.converter.schema.registry.url=http://unused.invalid
            value.converter.basic.auth.user.info=me:hunter2
            snapshot.mode=NEVER
            http.port=8000
            field.exclude.list=shop.users.email, shop.users.pay$
            """;

    @TempDir
    Path dir;

    private AgentSettings load(String text) throws IOException {
        return AgentSettings.load(Files.writeString(dir.resolve("debezium.properties"), text));
    }

    @Test
    void aFileOfDebeziumsAgentMeansTheSame() throws IOException {
        AgentSettings settings = load(DEBEZIUM);
        PipelineSettings pipeline = settings.pipeline();

        Map<String, Object> connection = Map.of(
                "bootstrap.servers", "unused.invalid:9093", "security.protocol", "SASL_SSL", "sasl.mechanism", "PLAIN");
        assertThat(pipeline.clientProperties()).isEqualTo(connection);
        assertThat(pipeline.producerProperties())
                .containsAllEntriesOf(connection)
                .containsEntry("linger.ms", "20");
        assertThat(pipeline.string("schema.registry.url")).isEqualTo("http://unused.invalid");
        assertThat(pipeline.secret("basic.auth.user.info")).isEqualTo("me:hunter2");
        assertThat(pipeline.integer("metrics.port")).isEqualTo(8000);
        assertThat(SnapshotSettings.of(pipeline).wantsFirstSnapshot()).isFalse();
        assertThat(List.of("shop.users.email", "shop.users.pay$", "shop.users.pay", "shop.users.name"))
                .filteredOn(column -> settings.filter().notColumns().stream()
                        .anyMatch(pattern -> pattern.matcher(column).matches()))
                .containsExactly("shop.users.email", "shop.users.pay$");
    }

    @Test
    void besideOurOwnBrokersAProducersLoginStaysItsOwn() throws IOException {
        PipelineSettings pipeline =
                load(DEBEZIUM + "kafka.bootstrap.servers=unused.invalid:9092").pipeline();

        assertThat(pipeline.clientProperties()).containsOnlyKeys("bootstrap.servers");
        assertThat(pipeline.producerProperties()).containsEntry("security.protocol", "SASL_SSL");
    }

    @Test
    void tuningIsLeftOutWithAWarningUnlessItAsksForWhatIsDoneAnyway() {
        List<String> warnings = new ArrayList<>();

        List<SettingLine> left = new DebeziumSettings(Path.of("a.properties"), Set.of(), warnings::add)
                .translate(List.of(
                        new SettingLine(1, "max.queue.size", "8192"),
                        new SettingLine(2, "commit.log.real.time.processing.enabled", "TRUE"),
                        new SettingLine(3, "decimal.handling.mode", "precise")));

        assertThat(left).isEmpty();
        assertThat(warnings).singleElement().asString().contains("line 1: Debezium's max.queue.size has no effect");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "value.converter=org.apache.kafka.connect.json.JsonConverter | line 17: Debezium's value.converter is not supported. Events are always Avro",
                "decimal.handling.mode=string | VariableScaleDecimal",
                "tombstones.on.delete=true | Row topics always have tombstones",
                "commit.log.transfer.class=com.example.ToS3 | not archived",
                "cassandra.password=hunter2 | cassandra.driver.config.file",
                "value.converter.schema.registry.ssl.keystore.key=hunter2 | URL, login and TLS stores",
                "debezium.source.topic.prefix=shop | Debezium Server",
                "basic.auth.user.info=you:hunter2 | line 13 stands for basic.auth.user.info, to which line 17 gives another value",
                "column.exclude.list=shop.users.phone | line 16 stands for column.exclude.list"
            })
    void whatWouldChangeTheEventsOrTheLoginIsRefused(String line, String words) {
        assertThatThrownBy(() -> load(DEBEZIUM + line))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(words)
                .hasMessageNotContainingAny("\n", "hunter2");
    }
}
