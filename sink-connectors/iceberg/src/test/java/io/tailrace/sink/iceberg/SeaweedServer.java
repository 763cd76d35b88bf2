package io.tailrace.sink.iceberg;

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
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.aws.s3.S3FileIO;

/** SeaweedFS's S3 server on loopback, with one login and the bucket {@code lake}. */
final class SeaweedServer implements AutoCloseable {
    private final Process process;
    private final int port = freePort();

    SeaweedServer(Path folder) throws IOException {
        Path logins = Files.writeString(folder.resolve("s3.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                                 "credentials": [{"accessKey": "test", "secretKey": "test-secret"}]}]}
                """);
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.peers=none",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=20",
                "-s3",
                "-s3.config=" + logins,
                "-s3.port=" + port,
                "-s3.port.iceberg=0",
                "-s3.localSocket=" + folder.resolve("s3.sock"),
                "-filer.localSocket=" + folder.resolve("filer.sock")));
        Stream.of(
                        "master.port",
                        "volume.port",
                        "filer.port",
                        "master.port.grpc",
                        "volume.port.grpc",
                        "filer.port.grpc",
                        "s3.port.grpc")
                .forEach(name -> command.add("-" + name + "=" + freePort()));
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        try (S3FileIO io = new S3FileIO()) {
            io.initialize(properties());
            await().atMost(Duration.ofSeconds(90))
                    .ignoreExceptions()
                    .until(() -> io.client().createBucket(bucket -> bucket.bucket("lake")) != null);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    static boolean isInstalled() {
        return Stream.of(System.getenv("PATH").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "weed")));
    }

    /** Iceberg's own. With a login and a region, AWS's client looks for neither anywhere else. */
    Map<String, String> properties() {
        return Map.of(
                "s3.endpoint",
                "http://127.0.0.1:" + port,
                "s3.path-style-access",
                "true",
                "s3.access-key-id",
                "test",
                "s3.secret-access-key",
                "test-secret",
                "client.region",
                "us-east-1");
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
