package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.scylla.ScyllaSourceConnector;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The connector's login and TLS, on a Cassandra node that demands both. ScyllaDB speaks the same protocol. */
@Order(2)
@Tag("long")
class ScyllaSecurityIT {
    private static final String ADDRESSES = "scylla.cluster.ip.addresses";
    private static final String PASSWORD = "not-for-logs";
    /** Only a query that was answered can tell. */
    private static final String GOT_THROUGH = "The cluster is not ScyllaDB";

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void theRightSettingsGetThroughAndAWrongOneIsNamed(@TempDir Path scratch) throws Exception {
        String keys = scratch.resolve("keys.p12").toString();
        List<String> keytool = List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-dname",
                "CN=elsewhere",
                "-keystore",
                keys,
                "-storepass",
                PASSWORD);
        try (Run run = new Run(scratch, keytool)) {
            run.finish().assertStatus(0);
        }
        Stack.startInstead(options -> options.nodes(1)
                .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY)
                .setting(Part.CASSANDRA, "authenticator", "PasswordAuthenticator")
                .setting(
                        Part.CASSANDRA,
                        "client_encryption_options",
                        "{enabled: true, optional: false, require_client_auth: true, keystore: '%1$s', keystore_password: '%2$s', truststore: '%1$s', truststore_password: '%2$s'}"
                                .formatted(keys, PASSWORD)));
        Endpoints endpoints = Stack.endpoints();
        Map<String, String> right = new HashMap<>();
        new ObjectMapper()
                .readTree(new File("../examples/scylla-source.json"))
                .path("config")
                .properties()
                .forEach(each -> right.put(each.getKey(), each.getValue().asText()));
        right.putAll(Map.of(
                ADDRESSES,
                endpoints.cassandra().get(0).getHostString() + ":"
                        + endpoints.cassandra().get(0).getPort(),
                "kafka.bootstrap.servers",
                endpoints.kafka(),
                "schema.registry.url",
                endpoints.registry(),
                "scylla.user",
                "cassandra",
                "scylla.password",
                "cassandra",
                "scylla.ssl.enabled",
                "true",
                "scylla.ssl.hostname.verification",
                "false"));
        for (String store : List.of("scylla.ssl.truststore", "scylla.ssl.keystore")) {
            right.putAll(Map.of(store + ".path", keys, store + ".password", PASSWORD));
        }

        // The node makes its first user a moment after it starts.
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(errors(right, Map.of())).contains(GOT_THROUGH));
        assertThat(errors(right, Map.of("scylla.password", PASSWORD)))
                .startsWith("scylla.user: ScyllaDB refuses the login")
                .doesNotContain(PASSWORD);
        assertThat(errors(right, Map.of("scylla.ssl.truststore.password", "wrong")))
                .contains("Cannot set up TLS");
        assertThat(errors(right, Map.of("scylla.ssl.hostname.verification", "true")))
                .contains("scylla.ssl.*")
                .doesNotContain(GOT_THROUGH);
        assertThat(errors(right, Map.of("scylla.ssl.keystore.path", "", "scylla.ssl.keystore.password", "")))
                .contains("scylla.ssl.*")
                .doesNotContain(GOT_THROUGH);
    }

    private static String errors(Map<String, String> right, Map<String, String> changes) {
        Map<String, String> settings = new HashMap<>(right);
        settings.putAll(changes);
        return new ScyllaSourceConnector()
                .validate(settings).configValues().stream()
                        .flatMap(value -> value.errorMessages().stream().map(error -> value.name() + ": " + error))
                        .collect(Collectors.joining("\n"));
    }
}
