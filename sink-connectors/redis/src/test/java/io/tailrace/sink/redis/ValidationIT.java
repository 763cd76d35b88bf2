package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Example;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationIT extends RedisTestBase {
    private List<String> problems(String mode, String name, String value) {
        return new Example("redis-" + mode + ".json")
                .with("connection.url", server.url())
                .with(name, value)
                .problems(new RedisSinkConnector());
    }

    @Test
    void connectFindsTheConnectorAndHidesItsSecrets() {
        assertThat(ServiceLoader.load(SinkConnector.class)).hasAtLeastOneElementOfType(RedisSinkConnector.class);
        assertThat(new RedisSinkConnector().config().configKeys().values())
                .allMatch(key -> !key.documentation.isBlank())
                .filteredOn(key -> key.name.endsWith("password"))
                .hasSize(4)
                .allMatch(key -> key.type == ConfigDef.Type.PASSWORD);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "mirror; key.format.a.b; x:{${a}}:${b}",
                "invalidate; key.format.shop.users; ${a}-${b},all",
                "invalidate; key.format; ${table}"
            })
    void acceptsWhatIsRight(String mode, String name, String value) {
        assertThat(problems(mode, name, value)).isEmpty();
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
                "connection.password; secret; Check connection.user, connection.password",
                "connection.pasword; secret; Did you mean connection.password?",
                "ssl.truststore.location; ca.pem; need rediss://",
                "mode; cache; mirror, invalidate",
                "key.format; ${table}:${id}; no placeholder ${id}",
                "key.format; row:${key}; two rows get one key",
                "key.format; ${table}:${key}; two rows get one key",
                "key.format; ${table}:${key; not closed",
                "key.format.users; u:${id}; key.format.<keyspace>.<table>",
                "key.format.a.b; ${a}-${b}; Put a : between",
                "key.format.a.b; ''; is empty",
                "key.format.a.b; ','; is empty",
                "errors.tolerance; all; errors.deadletterqueue.topic.name"
            })
    void namesWhatIsWrong(String name, String value, String expected) {
        assertThat(problems("mirror", name, value))
                .isNotEmpty()
                .allSatisfy(problem -> assertThat(problem).contains(expected).doesNotContain("secret"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "key.format.shop.users; user:${id}:*; a * would match nothing",
                "key.format; ${table}:*; a * would match nothing",
                "key.format; a:${key},b:${key}; takes one template",
                "key.format.shop.usres; user:${id}; does not read"
            })
    void refusesATemplateThatWouldClearNothing(String name, String value, String expected) {
        assertThat(problems("invalidate", name, value))
                .singleElement()
                .asString()
                .contains(name, expected);
    }

    @Test
    void refusesTemplatesThatCouldGiveTwoTablesOneKey() {
        assertThat(new Example("redis-mirror.json")
                        .with("connection.url", server.url())
                        .with("key.format.a.b", "x:${id}")
                        .with("key.format.a.c", "x:${k}")
                        .problems(new RedisSinkConnector()))
                .singleElement()
                .asString()
                .contains("key.format.a.b", "a.c");
    }

    @Test
    void namesAMissingDatabaseAndAServerThatIsDown() {
        assertThat(problems("mirror", "connection.url", server.url() + "/99"))
                .singleElement()
                .asString()
                .contains("DB index");

        server.close();
        assertThat(problems("mirror", "tasks.max", "1"))
                .singleElement()
                .asString()
                .contains(server.url(), "Start it");
    }
}
