package io.tailrace.sink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    static List<String> problems(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("consumer.override.isolation.level", "read_committed");
        return new ElasticsearchSinkConnector()
                .validate(all).configValues().stream()
                        .flatMap(value -> value.errorMessages().stream())
                        .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            connection.url      | 127.0.0.1:9200               | http://host:port
            connection.url      | ''                           | http://host:port
            connection.url      | http://me:secret@127.0.0.1   | connection.username
            connection.password | secret                       | Set either both
            connection.api.key  | id:secret                    | not base64
            connection.apikey   | secret                       | Did you mean connection.api.key?
            index.name.format   | ${table}*                    | none of
            index.name.format   | ${tabel}                     | no placeholder
            key.ignore          | true                         | Remove key.ignore
            elastic.https.ssl.truststore.type | PEM        | need https://
            elastic.https.ssl.truststore.location | missing.jks | Cannot set up TLS
            """)
    void aWrongSettingIsRefusedWithItsRemedy(String name, String value, String remedy) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of("connection.url", url()));
        settings.put(name, value);

        assertThat(problems(settings))
                .filteredOn(problem -> !problem.contains("Cannot reach"))
                .singleElement()
                .asString()
                .contains(remedy)
                .doesNotContain("secret");
    }

    @Test
    void aServerThatIsDownIsNamed() throws IOException {
        String url = url();

        assertThat(problems(Map.of("connection.url", url)))
                .singleElement()
                .asString()
                .contains("Cannot reach the server at " + url);
    }

    @Test
    void theManifestLeadsToDocumentedSettingsWhoseSecretsArePasswords() {
        ConfigDef definition = ServiceLoader.load(SinkConnector.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(ElasticsearchSinkConnector.class::isInstance)
                .findFirst()
                .orElseThrow()
                .config();

        assertThat(definition.configKeys().values()).allMatch(key -> !key.documentation.isBlank());
        assertThat(definition.configKeys().values())
                .filteredOn(key -> key.name.matches(".*(password|api\\.key)"))
                .hasSize(5)
                .allMatch(key -> key.type == ConfigDef.Type.PASSWORD);
    }

    /** Of a server that is down. */
    private static String url() throws IOException {
        try (ServerSocket closed = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "http://127.0.0.1:" + closed.getLocalPort();
        }
    }
}
