package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Ports;
import io.tailrace.support.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A real PgBouncer in transaction mode, and otherwise as it comes. It lets anyone in, as the role postgres. */
final class PgBouncer implements AutoCloseable {
    final int port = Ports.choose(1).get(0);

    private final Process process;

    /** Skips the test if the program is not there. */
    PgBouncer(Path folder, int serverPort) throws IOException {
        assumeTrue(ChildProcess.isOnPath("pgbouncer"), "pgbouncer is not on the PATH");
        // It does not run as root.
        String user = System.getProperty("user.name").equals("root") ? "user = nobody" : "";
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                * = host=127.0.0.1 port=%d user=postgres
                [pgbouncer]
                pool_mode = transaction
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                %s
                """.formatted(serverPort, port, user));
        process = new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("pgbouncer.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        assertThat(Waiting.until(() -> Ports.isListening(Ports.loopback(port)), Duration.ofSeconds(30)))
                .as(Files.readString(folder.resolve("pgbouncer.log")))
                .isTrue();
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
