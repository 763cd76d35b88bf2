package io.tailrace.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A real server on loopback: {@code redis-server} on the PATH, or the program that {@code -Dredis.server} names. */
final class RedisServer implements AutoCloseable {
    private static final String PROGRAM = System.getProperty("redis.server", "redis-server");

    final int port = freePort();

    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private Process process;

    RedisServer(Path parent, String... options) {
        folder = parent.resolve("redis-" + port);
        command.add(PROGRAM);
        command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port), "--save", ""));
        command.addAll(List.of("--appendonly", "yes", "--appendfsync", "always"));
        command.addAll(List.of(options));
        start();
    }

    static boolean isInstalled() {
        return Stream.of(PROGRAM, "openssl")
                .allMatch(program -> Stream.of(System.getenv("PATH").split(":", -1))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder).resolve(program))));
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void start() {
        try {
            process = new ProcessBuilder(command)
                    .directory(Files.createDirectories(folder).toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve("log").toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("These tests need redis-server on the PATH", e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> call(Jedis::ping).equals("PONG"));
    }

    String url() {
        return "redis://127.0.0.1:" + port;
    }

    Jedis client() {
        return new Jedis("127.0.0.1", port, 30_000);
    }

    <T> T call(Function<Jedis, T> commands) {
        try (Jedis client = client()) {
            return commands.apply(client);
        }
    }

    /** The values of the keys that match, on this node alone. */
    List<String> values(String pattern) {
        return call(client -> client.keys(pattern).stream().map(client::get).toList());
    }

    /** As STOP or CONT. */
    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Kills it. Its files stay. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
