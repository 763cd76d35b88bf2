package io.tailrace.cql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.UnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class NodeSessionTest {
    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSilentNodeIsGivenUpWhateverTheDriversFileSays(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(
                dir.resolve("driver.conf"), "datastax-java-driver { advanced.connection.init-query-timeout = 1 hour }");
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                NodeSession session = new NodeSession(
                        (InetSocketAddress) silent.getLocalSocketAddress(), file, Duration.ofMillis(500))) {
            assertThatThrownBy(session::status)
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("does not answer");
        }
    }
}
