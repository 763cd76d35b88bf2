package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Example;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    @Test
    void connectFindsTheConnectorAndHidesItsSecrets() {
        assertThat(ServiceLoader.load(SinkConnector.class)).hasAtLeastOneElementOfType(RedisSinkConnector.class);
        assertThat(new RedisSinkConnector().config().configKeys().values())
                .allMatch(key -> !key.documentation.isBlank())
                .filteredOn(key -> key.name.endsWith("password"))
                .hasSize(5)
                .allMatch(key -> key.type == ConfigDef.Type.PASSWORD);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "connection.url; ; connection.url",
                "connection.url; redis://me:secret@127.0.0.1; redis://host:port/database",
                "connection.url; redis://127.0.0.1:99999; redis://host:port/database",
                "connection.url; redis://127.0.0.1/1,rediss://127.0.0.1/1; the same scheme",
                "connection.user; me; Set connection.password too",
                "connection.pasword; secret; Did you mean connection.password?",
                "ssl.truststore.location; ca.pem; need rediss://",
                "mode; cache; mirror, invalidate",
                "key.format; ${table}:${id}; no placeholder ${id}",
                "key.format; row:${key}; two rows get one key",
                "key.format; ${table}:${key}; two rows get one key",
                "key.format; ${table}:${key; not closed",
                "key.format.users; u:${id}; key.format.<keyspace>.<table>",
                "key.format.a.b; ${a}-${b}; Put a : between",
                "key.format.a.b; members(pages:${a}); Set mode to invalidate",
                "key.format.a.b; ''; is empty",
                "key.format.a.b; ','; is empty",
                "errors.tolerance; all; errors.deadletterqueue.topic.name"
            })
    void namesWhatIsWrong(String name, String value, String expected) throws IOException {
        assertThat(problems("mirror", name, value))
                .isNotEmpty()
                .allSatisfy(problem -> assertThat(problem).contains(expected).doesNotContain("secret"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "key.format.shop.users; user:${id}:*; a * would match nothing",
                "key.format.shop.users; members(a:${id},b:${id}); not closed",
                "key.format.shop.users; members(); is empty",
                "key.format; members(pages:${table}); one table's templates",
                "key.format; ${table}:*; a * would match nothing",
                "key.format; a:${key},b:${key}; takes one template",
                "key.format.shop.usres; user:${id}; does not read"
            })
    void refusesATemplateThatWouldClearNothing(String name, String value, String expected) throws IOException {
        assertThat(problems("invalidate", name, value))
                .singleElement()
                .asString()
                .contains(name, expected);
    }

    @Test
    void refusesTemplatesThatCouldGiveTwoTablesOneKey() throws IOException {
        assertThat(problems("mirror", "key.format.a.b", "x:${id}", "key.format.a.c", "x:${k}"))
                .singleElement()
                .asString()
                .contains("key.format.a.b", "a.c");
    }

    /** All but that the server is down. */
    private static List<String> problems(String mode, String... settings) throws IOException {
        Example example = new Example("redis-" + mode + ".json");
        try (ServerSocket closed = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            example.with("connection.url", "redis://127.0.0.1:" + closed.getLocalPort());
        }
        for (int i = 0; i < settings.length; i += 2) {
            example.with(settings[i], settings[i + 1]);
        }
        return example.problems(new RedisSinkConnector()).stream()
                .filter(problem -> !problem.contains("cannot be reached"))
                .toList();
    }
}
