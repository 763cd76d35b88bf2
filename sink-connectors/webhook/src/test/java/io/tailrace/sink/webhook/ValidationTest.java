package io.tailrace.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Example;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    private static List<String> problems(String name, String value) {
        return new Example("webhook-sink.json")
                .with("secret", Receiver.SECRET)
                .with(name, value)
                .problems(new WebhookSinkConnector());
    }

    @ParameterizedTest
    @CsvSource({
        "connection.url, ' HTTPS://127.0.0.1:8443/hook?token=a '",
        "connection.url, http://[::1]/",
        "secret, dHdlbnR5LWZvdXIgYnl0ZXMgb3IgbW9yZQ",
        "secret, 'whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb3IgbW9yZQ==, whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb3IgbW9yZQ=='"
    })
    void acceptsOrdinarySpellings(String name, String value) {
        assertThat(problems(name, value)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "connection.url, , connection.url",
        "connection.url, 127.0.0.1/private, https://host:port/path",
        "connection.url, file:///private, https://host:port/path",
        "connection.url, http://127.0.0.1:99999/private, https://host:port/path",
        "connection.url, http://127.0.0.1/private token, not a URL",
        "connection.url, http://me:private@127.0.0.1/, connection.authorization",
        "secret, , secret",
        "secret, private!, openssl rand",
        "secret, whsec_private1, fewer than 24 bytes",
        "connection.authorization, 'private\r\nX-Other: 1', one line",
        "ssl.truststore.location, ca.pem, need https://",
        "secert, private, Did you mean secret?"
    })
    void namesWhatIsWrongWithoutQuotingASecret(String name, String value, String expected) {
        assertThat(problems(name, value))
                .isNotEmpty()
                .allSatisfy(problem -> assertThat(problem).contains(expected).doesNotContain("private"));
    }

    @Test
    void theExamplesSecretMustBeReplaced() {
        assertThat(new Example("webhook-sink.json").problems(new WebhookSinkConnector()))
                .singleElement()
                .asString()
                .contains("Make one with");
    }
}
