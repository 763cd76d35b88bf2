package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The handshake alone: with no login, no request gets past the proxy. {@link SecuredPipelineIT} has the rest. */
class RegistryTlsTest {
    @Test
    void theCertificateMustBeOfTheTrustStoreAndNameTheHost(@TempDir Path scratch) throws Exception {
        Certificates certificates = new Certificates(scratch);
        try (RegistryProxy proxy = new RegistryProxy("", certificates)) {
            assertThatThrownBy(client(proxy.url(), certificates)::check)
                    .hasMessageContaining("denied access (HTTP 401)");
            assertThatThrownBy(client(proxy.url().replace("127.0.0.1", "localhost"), certificates)::check)
                    .hasMessageContaining("does not name that host");
            assertThatThrownBy(HttpSchemaRegistry.at(proxy.url())::check)
                    .hasMessageContainingAll("not from a trusted authority", "schema.registry.ssl.*");
        }
    }

    private static HttpSchemaRegistry client(String url, Certificates certificates) {
        return new HttpSchemaRegistry(RegistrySettings.of(Map.of(
                "schema.registry.url",
                url,
                "schema.registry.ssl.truststore.location",
                certificates.trustStore.toString(),
                "schema.registry.ssl.truststore.password",
                Certificates.PASSWORD)));
    }
}
