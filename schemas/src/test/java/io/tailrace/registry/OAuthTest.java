package io.tailrace.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.http.HttpCaller;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OAuthTest {
    private final ScriptedRegistry registry = new ScriptedRegistry();
    private final ScriptedRegistry issuer = new ScriptedRegistry();
    private final Map<String, String> settings = new HashMap<>(Map.of(
            "schema.registry.url", registry.url(),
            "bearer.auth.credentials.source", "OAUTHBEARER",
            "bearer.auth.issuer.endpoint.url", issuer.url() + "/token?key=hush",
            "bearer.auth.client.id", "agent",
            "bearer.auth.client.secret", "hush"));
    private long seconds;

    @AfterEach
    void stop() {
        registry.close();
        issuer.close();
    }

    @ParameterizedTest
    @CsvSource({"3600, 3300", "60, 30", "'\"60\"', 30", "null, 86100", "9223372036854775807, 86100"})
    void aTokenIsKeptUntilShortlyBeforeItExpires(String life, long renewal) {
        OAuthTokens tokens = tokens();
        issue("one", life);
        issue("two", life);

        assertThat(tokens.authorization()).isEqualTo("Bearer one");
        seconds = renewal - 1;
        assertThat(tokens.authorization()).isEqualTo("Bearer one");
        seconds = renewal;
        assertThat(tokens.authorization()).isEqualTo("Bearer two");
    }

    @Test
    void aTokenOutlastsItsIssuersOutageUntilItExpires() {
        OAuthTokens tokens = tokens();
        issue("one", "3600");
        tokens.authorization();

        seconds = 3590;
        assertThat(tokens.authorization()).isEqualTo(tokens.authorization()).isEqualTo("Bearer one");
        assertThat(issuer.paths).hasSize(2);
        seconds = 3600;
        assertThatThrownBy(tokens::authorization).hasMessageContaining("HTTP 503");
    }

    @Test
    void aRefusedTokenIsReplacedOnce() {
        HttpSchemaRegistry client = new HttpSchemaRegistry(RegistrySettings.of(settings));
        issue("one", "3600");
        issue("two", "3600");
        issue("three", "3600");
        registry.answer(401, "");
        registry.answer(200, "[]");
        registry.answer(401, "");
        registry.answer(401, "");

        client.check();

        assertThatThrownBy(client::check).hasMessageContainingAll("denied access", "bearer.auth.client.id");
        assertThat(registry.authorizations).containsExactly("Bearer one", "Bearer two", "Bearer two", "Bearer three");
    }

    @Test
    void anIssuerThatDoesNotDecodeTheLoginGetsItPlain() {
        settings.put("bearer.auth.client.secret", "a+b");
        issuer.answer(401, "");
        issue("one", "60");

        assertThat(tokens().authorization()).isEqualTo("Bearer one");
        assertThat(issuer.authorizations)
                .map(header -> new String(Base64.getDecoder().decode(header.substring("Basic ".length())), UTF_8))
                .containsExactly("agent:a%2Bb", "agent:a+b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | {"error": "invalid_client", "error_description": "hush"} | invalid_client). Check bearer.auth.client.id
            400 | {"error": "hush"}                                        | (HTTP 400). Check
            200 | <html>hush</html>                                        | is its token endpoint
            200 | {"access_token": "hush\\nhush"}                          | is its token endpoint
            """)
    void anIssuersRefusalIsAnOutageThatQuotesNoSecret(int status, String body, String words) {
        issuer.answer(status, body);

        assertThatThrownBy(new HttpSchemaRegistry(RegistrySettings.of(settings))::check)
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("hush");
        assertThat(registry.paths).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "bearer.auth.issuer.endpoint.url, ''",
        "bearer.auth.issuer.endpoint.url, https://agent:hush@issuer.example/token",
        "bearer.auth.issuer.endpoint.url, issuer.example/token hush",
        "bearer.auth.client.id, ''",
        "bearer.auth.client.secret, ''",
        "bearer.auth.token, hush",
        "basic.auth.user.info, agent:hush",
        "bearer.auth.identity.pool.id, two words"
    })
    void aWrongSettingIsNamed(String name, String value) {
        settings.put(name, value);

        assertThatThrownBy(() -> RegistrySettings.of(settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(name)
                .hasMessageNotContaining("hush");
    }

    @Test
    void confluentCloudsIdsGoToTheRegistryAlone() {
        settings.putAll(Map.of("bearer.auth.logical.cluster", "lsrc-1", "bearer.auth.identity.pool.id", "pool-2"));
        issue("one", "60");
        registry.answer(200, "[]");

        new HttpSchemaRegistry(RegistrySettings.of(settings)).check();

        assertThat(registry.headers.get(0).getFirst("target-sr-cluster")).isEqualTo("lsrc-1");
        assertThat(registry.headers.get(0).getFirst("Confluent-Identity-Pool-Id"))
                .isEqualTo("pool-2");
        assertThat(issuer.headers.get(0).getFirst("target-sr-cluster")).isNull();
    }

    private void issue(String token, String life) {
        issuer.answer(200, "{\"access_token\": \"" + token + "\", \"expires_in\": " + life + "}");
    }

    private OAuthTokens tokens() {
        return new OAuthTokens(
                RegistrySettings.of(settings).oauth(),
                new HttpCaller(null, Duration.ofSeconds(15), 1000),
                () -> Duration.ofSeconds(seconds).toNanos());
    }
}
