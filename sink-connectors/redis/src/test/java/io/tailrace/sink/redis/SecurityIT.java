package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Example;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisFailure;
import io.tailrace.sink.redis.client.RedisSettings;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.RetriableException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/** A server that wants TLS, a client certificate, and a user with no more permissions than the manual lists. */
class SecurityIT {
    private static final int TLS_PORT = RedisServer.freePort();

    @TempDir
    static Path folder;

    private static RedisServer server;

    private final Events users = new Events("shop", "users").key("id", "text");

    @BeforeAll
    static void start() throws Exception {
        for (String name : List.of("server", "client")) {
            openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=" + name
                    + " -addext subjectAltName=IP:127.0.0.1 -keyout " + name + ".key -out " + name + ".pem");
        }
        openssl("pkcs12 -export -in client.pem -inkey client.key -out client.p12 -passout pass:store-secret");
        server = new RedisServer(
                folder,
                "--tls-port",
                String.valueOf(TLS_PORT),
                "--tls-cert-file",
                file("server.pem"),
                "--tls-key-file",
                file("server.key"),
                "--tls-ca-cert-file",
                file("client.pem"));
        server.call(redis -> redis.aclSetUser(
                "mirror",
                "on >secret ~shop:* ~__tailrace:* +eval +get +type +mset +msetnx +set +del +scan +asking +select"
                        .split(" ")));
        server.call(redis -> redis.aclSetUser("noscan", "on >secret ~* +@all -scan".split(" ")));
        server.call(redis -> redis.aclSetUser("invalidate", "on >secret ~shop:* +ping +unlink".split(" ")));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void bothModesWorkWithTheirLeastPermissions() {
        assertThat(problems(settings("mirror"))).isEmpty();
        assertThat(problems(settings("invalidate"))).isEmpty();
        try (Sink mirror = new Sink(new RedisSinkTask(), settings("mirror"), false);
                Sink invalidate = new Sink(new RedisSinkTask(), settings("invalidate"), false)) {
            mirror.put(users.upsert(1, "a"), users.tombstone(1, "b"));
            assertThat(server.values("shop:*")).containsExactly("{\"id\":\"a\"}");

            invalidate.put(users.upsert(2, "a"));
            assertThat(server.values("shop:*")).isEmpty();
        }
    }

    /** Here for the server with TLS, whose sockets close in another way. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aWriteToAFrozenServerTimesOut(boolean useTls) throws Exception {
        RedisSettings settings =
                new RedisSettings(useTls ? settings("invalidate") : Map.of(RedisSettings.URL, server.url()));
        JedisClientConfig impatient = DefaultJedisClientConfig.builder()
                .from(settings.client())
                .socketTimeoutMillis(1500)
                .build();
        Command ping = new Command(0, Protocol.Command.PING, List.of("x".repeat(1 << 16)));
        try (RedisClient client = new RedisClient(settings, impatient)) {
            client.probe(ping);
            server.signal("STOP");
            try {
                // Far more than the buffers of two sockets hold.
                assertThatThrownBy(() -> client.run(Collections.nCopies(4096, ping)))
                        .isInstanceOfSatisfying(
                                JedisException.class,
                                e -> assertThat(new RedisFailure(e).isTransient())
                                        .isTrue())
                        .hasMessage("timed out");
                client.reset();
            } finally {
                server.signal("CONT");
            }
            client.probe(ping);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "connection.password, wrong-secret, refused the user",
        "connection.user, invalidate, ACL for commands",
        "connection.user, noscan, +scan",
        "ssl.truststore.location, , TLS with Redis",
        "ssl.truststore.location, absent.pem, Cannot set up TLS",
        "ssl.keystore.password, wrong-secret, Cannot set up TLS",
        "connection.url, rediss://localhost:PORT, names its host"
    })
    void namesWhatIsWrong(String name, String value, String expected) {
        Map<String, String> settings = settings("mirror");
        settings.compute(name, (key, old) -> value == null ? null : value.replace("PORT", String.valueOf(TLS_PORT)));

        assertThat(problems(settings))
                .singleElement()
                .asString()
                .contains(expected)
                .doesNotContain("secret");
    }

    @Test
    void aMissingPermissionHoldsUpItsTableWithoutNamingTheKey() {
        try (Sink sink = new Sink(new RedisSinkTask(), settings("mirror"), true)) {
            sink.put(new Events("other", "t").key("id", "text").upsert(1, "secret"));

            assertThat(sink.note().blocked()).contains("other.t", "NOPERM").doesNotContain("secret");
        }
    }

    @Test
    void aRefusedLoginIsAnOutageThatEndsByItself() {
        Map<String, String> settings = settings("invalidate");
        settings.put("connection.password", "next-secret");
        try (Sink sink = new Sink(new RedisSinkTask(), settings, false)) {
            assertThatThrownBy(() -> sink.put(users.upsert(1, "a")))
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("connection.password")
                    .hasMessageNotContaining("secret");

            server.call(redis -> redis.aclSetUser("invalidate", ">next-secret"));

            sink.put(users.upsert(1, "a"));
        }
    }

    private static List<String> problems(Map<String, String> settings) {
        return new Example("redis-mirror.json").with(settings).problems(new RedisSinkConnector());
    }

    private static Map<String, String> settings(String mode) {
        return new HashMap<>(Map.of(
                "mode",
                mode,
                "connection.url",
                "rediss://127.0.0.1:" + TLS_PORT,
                "connection.user",
                mode,
                "connection.password",
                "secret",
                "ssl.truststore.location",
                file("server.pem"),
                "ssl.truststore.type",
                "PEM",
                "ssl.keystore.location",
                file("client.p12"),
                "ssl.keystore.type",
                "PKCS12",
                "ssl.keystore.password",
                "store-secret"));
    }

    private static String file(String name) {
        return folder.resolve(name).toString();
    }

    private static void openssl(String arguments) throws Exception {
        Process process = new ProcessBuilder(("openssl " + arguments).split(" "))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(process.inputReader().lines().toList())
                .satisfies(
                        output -> assertThat(process.waitFor()).as("%s", output).isZero());
    }
}
