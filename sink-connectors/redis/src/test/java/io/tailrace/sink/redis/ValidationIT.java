package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Example;
import java.util.List;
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

    @Test
    void namesAPasswordThatTheServerDoesNotExpect() {
        assertThat(problems("mirror", "connection.password", "secret"))
                .singleElement()
                .asString()
                .contains("Check connection.user, connection.password")
                .doesNotContain("secret");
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
