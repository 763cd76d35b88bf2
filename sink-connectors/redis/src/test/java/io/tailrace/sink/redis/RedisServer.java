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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A real server on loopback: the sandbox's own build of Redis, or the program that {@code -Dredis.server} names. */
public final class RedisServer implements AutoCloseable {
    private static final Path PACKAGED = Path.of("../../sandbox/servers/target/redis");
    /** Before Redis 7, a cluster's bus is always this far above the clients' port. */
    private static final int BUS_OFFSET = 10_000;

    public final int port = freePort();

    private final Path folder;
    private final List<String> command = new ArrayList<>();
    private Process process;

    public RedisServer(Path parent, String... options) {
        this(parent, List.of(program(), "--save", "", "--appendonly", "yes", "--appendfsync", "always"), options);
    }

    private RedisServer(Path parent, List<String> program, String... options) {
        folder = parent.resolve("redis-" + port);
        command.addAll(program);
        command.addAll(List.of("--bind", "127.0.0.1", "--port", String.valueOf(port)));
        command.addAll(List.of(options));
        start();
    }

    /** The same program in its other mode, which is all that redis-sentinel is. */
    static RedisServer sentinel(Path parent, String settings) throws IOException {
        Path file = Files.writeString(Files.createTempFile(parent, "sentinel", ".conf"), settings);
        return new RedisServer(parent, List.of(program(), file.toString(), "--sentinel"));
    }

    private static String program() {
        String named = System.getProperty("redis.server");
        if (named != null) {
            return named;
        }
        try (Stream<Path> files = Files.list(PACKAGED)) {
            return files.findFirst().orElseThrow().toRealPath().toString();
        } catch (IOException e) {
            throw new UncheckedIOException("Build sandbox/servers first, or name a program with -Dredis.server", e);
        }
    }

    /** Its bus port is free too. Both lie below the ports that outgoing connections take. */
    static int freePort() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(12_000, 22_000);
            if (isFree(port) && isFree(port + BUS_OFFSET)) {
                return port;
            }
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    public void start() {
        try {
            ProcessBuilder builder = new ProcessBuilder(command);
            // Redis does not start under a locale that is not installed.
            builder.environment().put("LC_ALL", "C");
            process = builder.directory(Files.createDirectories(folder).toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve("log").toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + command.get(0), e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> call(Jedis::ping).equals("PONG"));
    }

    public String url() {
        return "redis://127.0.0.1:" + port;
    }

    public Jedis client() {
        return new Jedis("127.0.0.1", port, 30_000);
    }

    <T> T call(Function<Jedis, T> commands) {
        try (Jedis client = client()) {
            return commands.apply(client);
        }
    }

    /** The values of the keys that match, on this node alone. */
    public List<String> values(String pattern) {
        return call(client -> client.keys(pattern).stream()
                .map(client::get)
                .filter(Objects::nonNull)
                .toList());
    }

    /** Its files as they are now. Each write is in them before it is answered. */
    Map<Path, byte[]> backUp() throws IOException {
        Map<Path, byte[]> files = new HashMap<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                files.put(file, Files.readAllBytes(file));
            }
        }
        return files;
    }

    void restore(Map<Path, byte[]> files) throws IOException {
        close();
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
        start();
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
