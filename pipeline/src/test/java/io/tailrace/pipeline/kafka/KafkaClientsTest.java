package io.tailrace.pipeline.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.SetupException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaClientsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "Login required password=two hunter2;",
                "Login required password=\"a\"hunter2\";",
                "Login hunter2;"
            })
    void aMalformedLoginIsNotQuoted(String login) {
        PipelineSettings settings = PipelineSettings.of(
                Map.of(
                        "topic.prefix", "cdc",
                        "schema.registry.url", "http://127.0.0.1:1",
                        "kafka.bootstrap.servers", "127.0.0.1:1",
                        "kafka.security.protocol", "SASL_PLAINTEXT",
                        "kafka.sasl.jaas.config", login),
                PipelineSettings.definition());

        assertThatThrownBy(() -> KafkaClients.admin(settings))
                .isInstanceOf(SetupException.class)
                .hasMessageStartingWith("kafka.sasl.jaas.config is not valid")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }
}
