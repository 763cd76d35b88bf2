package io.tailrace.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.process.SandboxException;
import io.tailrace.sandbox.servers.Server;
import io.tailrace.support.process.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxIT {
    @TempDir
    Path temp;

    @Test
    @Tag("long")
    void resumesAfterKillsWithItsDataAndPortsInAnAwkwardFolder() throws IOException {
        Path dir = temp.resolve("it's a, folder");
        SandboxOptions options = Sandbox.in(dir).only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES);
        try (Sandbox first = options.progress(System.out::println).start()) {
            String versions = first.endpoints().registry() + "/subjects/s/versions";
            assertThat(Server.send("POST", versions, Map.of("schema", "\"long\""))
                            .status())
                    .isEqualTo(200);
            Map<String, Long> before = first.pids();
            before.keySet().stream().filter(name -> !name.equals("cassandra-1")).forEach(first::kill);
            assertThat(first.dead()).containsExactly("kafka", "registry", "postgres");

            try (Sandbox second = options.start()) {
                assertThat(second.dead()).isEmpty();
                assertThat(second.pids()).containsEntry("cassandra-1", before.get("cassandra-1"));
                assertThat(Server.send("POST", versions, Map.of("schema", "\"int\""))
                                .status())
                        .as("an int cannot read the long that was registered before the kill")
                        .isEqualTo(409);
                assertThat(Sandbox.down(dir)).containsExactly("cassandra-1", "kafka", "registry", "postgres");
                assertThat(processesIn(dir)).isEmpty();
            }
        }
    }

    @Test
    @Tag("long")
    void theTargetsKeepTheirDataThroughAKillInAnAwkwardFolder() throws IOException {
        Path dir = temp.resolve("it's a, folder");
        SandboxOptions options = Sandbox.in(dir).only(Part.ELASTICSEARCH, Part.OPENSEARCH, Part.REDIS);
        try (Sandbox first = options.progress(System.out::println).start()) {
            Endpoints endpoints = first.endpoints();
            List<String> documents =
                    List.of(endpoints.elasticsearch() + "/i/_doc/1", endpoints.openSearch() + "/i/_doc/1");
            for (String document : documents) {
                assertThat(Server.send("PUT", document, Map.of("a", 1)).status())
                        .isEqualTo(201);
            }
            assertThat(redis(endpoints, "INCR n")).isEqualTo(":1");
            first.pids()
                    .values()
                    .forEach(pid -> ProcessHandle.of(pid).orElseThrow().destroyForcibly());
            await().until(() -> first.pids().isEmpty());

            try (Sandbox second = options.start()) {
                for (String document : documents) {
                    assertThat(Server.get(document).json().at("/_source/a").asInt())
                            .isEqualTo(1);
                }
                assertThat(redis(second.endpoints(), "INCR n")).isEqualTo(":2");
                assertThat(Sandbox.down(dir)).containsExactly("elasticsearch", "opensearch", "redis");
                assertThat(processesIn(dir)).isEmpty();
                assertThat(Part.values())
                        .filteredOn(Sandbox.endpointsOf(dir)::has)
                        .containsExactly(Part.ELASTICSEARCH, Part.OPENSEARCH, Part.REDIS);
            }
        }
    }

    private static String redis(Endpoints endpoints, String command) throws IOException {
        URI address = URI.create(endpoints.redis());
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        }
    }

    @Test
    void namesAServerThatFailsAndLeavesNoProcess() {
        SandboxOptions options = Sandbox.in(temp)
                .only(Part.CASSANDRA, Part.KAFKA, Part.POSTGRES)
                .setting(Part.CASSANDRA, "no_such_setting", "1");

        assertThatThrownBy(options::start)
                .isInstanceOf(SandboxException.class)
                .hasMessageStartingWith("cassandra-1 did not start: it exited with status")
                .hasMessageContaining("logs/cassandra-1.log")
                .hasMessageContaining("no_such_setting");
        assertThat(processesIn(temp)).isEmpty();
    }

    @Test
    void namesAPortThatIsTaken() throws IOException {
        int port = SandboxLayout.readOrCreate(temp, 1, 1).port(SandboxLayout.Port.POSTGRES);
        try (ServerSocket taken = new ServerSocket(port, 1, Ports.loopback(port).getAddress())) {
            assertThatThrownBy(Sandbox.in(temp).only(Part.POSTGRES)::start)
                    .hasMessageStartingWith(
                            "postgres did not start: it cannot listen on 127.0.0.1:" + taken.getLocalPort());
        }
    }

    @Test
    void sparesAStrangerThatHasInheritedAPid() throws IOException {
        SandboxLayout.readOrCreate(temp, 1, 1);
        Process stranger = new ProcessBuilder("sleep", "600").start();
        try {
            Files.writeString(Files.createDirectory(temp.resolve("kafka")).resolve("pid"), stranger.pid() + "\n");

            assertThat(Sandbox.down(temp)).isEmpty();
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroy();
        }
    }

    @Test
    void refusesAFolderThatItCannotOwn() throws IOException {
        Files.createDirectories(temp.resolve("used/kafka"));
        SandboxLayout.readOrCreate(Files.createDirectory(temp.resolve("three")), 3, 1);
        Files.writeString(Files.createDirectory(temp.resolve("damaged")).resolve(SandboxLayout.STATE_FILE), "nodes=x");

        assertThatThrownBy(Sandbox.in(temp.resolve("used"))::start).hasMessageContaining("holds kafka");
        assertThatThrownBy(Sandbox.in(temp.resolve("three")).nodes(1)::start).hasMessageContaining("has 3 node(s)");
        assertThatThrownBy(Sandbox.in(temp.resolve("damaged"))::start).hasMessageContaining("is damaged");
        assertThatThrownBy(() -> Sandbox.down(temp)).hasMessageContaining("holds no sandbox");
    }

    private static List<String> processesIn(Path dir) {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(command -> command.contains(dir.toString()))
                .toList();
    }
}
