package io.tailrace.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.http.HttpCaller;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class HttpSchemaRegistryTest {
    private static final Schema SCHEMA = Schema.create(Schema.Type.INT);

    @AutoClose
    private final ScriptedRegistry server = new ScriptedRegistry();

    private final HttpSchemaRegistry registry = HttpSchemaRegistry.at(server.url() + "/");

    @Test
    void retriesPassingFailuresAndThenRemembersTheAnswer() {
        server.answer(500, "{\"error_code\":50003}");
        server.answer(429, "");
        server.answer(200, "{\"id\":7}");

        assertThat(registry.register("a/b c?", SCHEMA)).isEqualTo(7);
        assertThat(registry.register("a/b c?", SCHEMA)).isEqualTo(7);
        assertThat(server.paths).hasSize(3).containsOnly("/subjects/a%2Fb%20c%3F/versions");
    }

    @Test
    void aRefusalIsNotRetried() {
        server.answer(409, "{\"error_code\":409,\"message\":\"not\\ncompatible\"}");

        assertThatThrownBy(() -> registry.register("s", SCHEMA))
                .isInstanceOf(SchemaRejectedException.class)
                .hasMessageContaining("not compatible");
        assertThat(server.paths).hasSize(1);
    }

    @Test
    void aDenialIsOneSubjectsOrSchemasUnlessTheLoginIsBad() {
        for (int status : List.of(401, 403)) {
            server.answer(status, "{}");
            server.answer(200, "[]");
            assertThatThrownBy(() -> registry.register("s", SCHEMA))
                    .isInstanceOf(SchemaRejectedException.class)
                    .hasMessageContaining("denied access to subject s");

            server.answer(status, "{}");
            server.answer(200, "[]");
            assertThatThrownBy(() -> registry.schema(7)).isInstanceOf(RegistryDeniedException.class);

            server.answer(status, "{}");
            server.answer(status, "{}");
            assertThatThrownBy(() -> registry.versions("s")).isExactlyInstanceOf(RegistryUnavailableException.class);
        }
    }

    @Test
    @Timeout(20)
    void anAnswerThatStallsOrNeverEndsIsAnOutage() {
        RegistrySettings settings = RegistrySettings.of(Map.of(RegistrySettings.URL, server.url()));
        server.answer(200, "x".repeat(100_000));
        assertThatThrownBy(() -> new RegistryHttp(settings, new HttpCaller(null, Duration.ofSeconds(15), 1000))
                        .send("/", null, 0))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("over 1000 bytes");

        server.stallAfter(200, "{");
        assertThatThrownBy(() -> new RegistryHttp(settings, new HttpCaller(null, Duration.ofSeconds(1), 1000))
                        .send("/", null, 0))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("no answer in time");
    }

    @Test
    void aWrongUrlIsNotTakenForAnUnknownSubject() {
        server.answer(404, "<html>");
        server.answer(200, "<html>");

        assertThatThrownBy(() -> registry.versions("s")).isInstanceOf(RegistryUnavailableException.class);
        assertThatThrownBy(registry::check).hasMessageContaining("/apis/ccompat/v7");
    }

    @Test
    void anUnreachableServerIsNamedWithoutItsPasswordOrPassedOver() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String dead = "http://me:secret@127.0.0.1:" + notListening.getLocalPort();
            server.answer(200, "{\"id\":7}");

            assertThatThrownBy(HttpSchemaRegistry.at(dead)::check)
                    .hasMessageContainingAll("Cannot reach", "127.0.0.1:" + notListening.getLocalPort())
                    .hasMessageNotContaining("secret");
            assertThat(HttpSchemaRegistry.at(dead + ", " + server.url()).register("s", SCHEMA))
                    .isEqualTo(7);
        }
    }

    @Test
    void sendsEachKindOfCredentialAndNamesADenial() {
        for (Map<String, String> settings : List.of(
                Map.of("schema.registry.url", server.url().replace("//", "//me:p%40ss@")),
                Map.of("schema.registry.url", server.url(), "basic.auth.user.info", "me:p@ss"),
                Map.of("schema.registry.url", server.url(), "bearer.auth.token", "token"))) {
            server.answer(401, "{}");
            assertThatThrownBy(new HttpSchemaRegistry(RegistrySettings.of(settings))::check)
                    .hasMessageContaining("denied access");
        }

        assertThat(server.authorizations).containsExactly("Basic bWU6cEBzcw==", "Basic bWU6cEBzcw==", "Bearer token");
    }
}
