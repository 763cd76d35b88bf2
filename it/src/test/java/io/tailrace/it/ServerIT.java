package io.tailrace.it;

import static io.tailrace.it.SandboxSinks.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** {@code tailrace server} and an agent with the file that it writes. The sandbox gives only the source, the target and another Kafka. */
@Tag("long")
class ServerIT {
    private static final Duration START = Duration.ofMinutes(4);

    /** On loopback, and so safe to listen on, but not the address that needs no login. */
    private static final String OTHER_ADDRESS = "127.0.0.9";

    private final List<Integer> ports = Ports.choose(4);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    private Run server;
    private Run agent;

    @BeforeAll
    static void startTheEnds() {
        Stack.startInstead(options -> options.nodes(1).only(Part.CASSANDRA, Part.POSTGRES, Part.KAFKA));
        Stack.createKeyspace("served", 1);
    }

    @AfterAll
    static void stopThem() {
        Stack.stop();
    }

    @AfterEach
    void stop() {
        Stream.of(agent, server).filter(Objects::nonNull).forEach(Run::close);
        processes().forEach(ProcessHandle::destroyForcibly);
    }

    private Path dir() {
        return scratch.resolve("server");
    }

    private List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(dir().toString()))
                .toList();
    }

    private ProcessHandle process(String name) throws IOException {
        return ProcessHandle.of(Long.parseLong(
                        Files.readString(dir().resolve(name).resolve("pid")).strip()))
                .orElseThrow();
    }

    private void startServer(String table, String addresses, String... options) throws Exception {
        Path file = Files.writeString(
                scratch.resolve("pipeline.yaml"),
                addresses + """
                sinks:
                  replica:
                    type: postgres
                    url: %s
                    tables: [%s]
                """.formatted(Stack.endpoints().postgres().replace("@", ":hunter2@"), table));
        Path settings = Files.writeString(scratch.resolve("more.properties"), "metrics.port=0");
        server = Run.start(
                scratch,
                Stream.concat(
                                Stream.of(
                                        "server",
                                        "--dir",
                                        dir(),
                                        file,
                                        "--config",
                                        settings,
                                        "--kafka-port",
                                        ports.get(0),
                                        "--registry-port",
                                        ports.get(1),
                                        "--connect-port",
                                        ports.get(2),
                                        "--console-port",
                                        ports.get(3)),
                                Stream.of(options))
                        .toArray());
        await().atMost(START)
                .failFast(() -> assertThat(server.errSoFar()).doesNotContain("tailrace: "))
                .untilAsserted(() -> assertThat(server.errSoFar()).contains("Server is running"));
        String token = Files.readString(dir().resolve("console/token")).strip();
        String overview = "http://127.0.0.1:" + ports.get(3) + "/api/overview";
        HttpCaller client = new HttpCaller(null, START, 1 << 20);
        assertThat(client.get(overview, "Bearer " + token).status()).isEqualTo(200);
        assertThat(client.get(overview, null).status()).isEqualTo(401);
        assertThat(server.errSoFar()).contains("The console is at").doesNotContain(token);
    }

    private void startAgent(String table) throws IOException {
        String given =
                Files.readString(dir().resolve("agent.properties")).replaceFirst("offset.backing.store.dir=.*", "");
        Path file = Files.writeString(
                scratch.resolve("agent.properties"),
                given
                        + """
                offset.backing.store.dir=agent
                cassandra.config=%s
                cassandra.jmx.port=%d
                table.include.list=%s
                metrics.port=0
                """.formatted(
                                        Stack.sandbox().folder("cassandra-1").resolve("cassandra.yaml"),
                                        Stack.endpoints().jmxPort(1),
                                        table));
        agent = Run.start(scratch, "agent", "--config", file);
    }

    private void assertVerified(String table, int rows) throws Exception {
        await().atMost(START)
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(Stack.query("SELECT id FROM " + table)).hasSize(rows));
        assertThat(Run.tailrace(scratch, "verify", "--config", dir().resolve("tailrace.properties"), table)
                        .assertStatus(0)
                        .out())
                .contains("equal");
    }

    @Test
    void itRestartsWhatDiesKeepsItsDataThroughKillsAndStopsCleanly() throws Exception {
        String table = "served.plain";
        SandboxSinks.createTable(table, 20);
        startServer(table, "");
        startAgent(table);
        assertVerified(table, 20);
        assertThat(Run.tailrace(scratch, "server", "--dir", dir(), scratch.resolve("pipeline.yaml"))
                        .onlyError())
                .contains("Another server runs");

        for (String name : List.of("kafka", "registry", "connect", "reconciler")) {
            process(name).destroyForcibly();
        }
        write(table, 20, "after the processes died");
        assertVerified(table, 21);

        List<String> versions = Stack.query("SELECT __row_version FROM " + table);
        process("kafka").parent().orElseThrow().destroyForcibly();
        process("kafka").destroyForcibly();
        server.finish();
        write(table, 21, "after the server died");
        startServer(table, "");
        assertVerified(table, 22);
        assertThat(Stack.query("SELECT __row_version FROM " + table))
                .as("nothing was made again")
                .containsAll(versions);

        server.interrupt();
        assertThat(server.finish().assertStatus(143).err()).doesNotContain("Killing", "hunter2");
        assertThat(processes()).isEmpty();
        assertThat(dir().resolve("kafka/data/.kafka_cleanshutdown")).exists();
        assertThat(FileSearch.holding("jdbc:postgresql", dir().resolve("kafka")))
                .isNotEmpty();
        assertThat(FileSearch.holding("hunter2", dir()))
                .singleElement()
                .matches(file -> file.startsWith(dir().resolve("connect/secrets")));
    }

    @Test
    void onAnotherAddressItNeedsTlsAndItsLoginAndItMovesToAnotherKafkaWhileTheSinkServes() throws Exception {
        String table = "served.secured";
        SandboxSinks.createTable(table, 20);
        startServer(table, "", "--listen", OTHER_ADDRESS);
        startAgent(table);
        assertVerified(table, 20);

        String settings = Files.readString(dir().resolve("tailrace.properties"));
        assertThat(doctor(settings.replace("password=\"", "password=\"x")))
                .containsPattern("(?i)kafka.*(login|authenticat)");
        assertThat(doctor(settings.replaceAll("(?m)^kafka\\.s.*", ""))).contains("does not answer");
        assertThat(doctor(settings.replaceAll("(?m)^basic\\.auth.*", ""))).contains("401");
        assertThat(doctor(settings.replace("https:", "http:"))).containsPattern("error +registry");

        agent.close();
        server.close();
        Stack.execute("DELETE FROM " + table + " WHERE id IN (0, 1)");
        write(table, 20, "while it moved");
        startServer(table, "kafka: " + Stack.endpoints().kafka() + "\n", "--listen", OTHER_ADDRESS);
        startAgent(table);
        await().atMost(Stack.TIMEOUT)
                .pollInterval(Duration.ofMillis(50))
                .failFast(
                        () -> assertThat(Stack.query("SELECT id FROM " + table)).hasSizeGreaterThanOrEqualTo(18))
                .until(() -> Stack.query("SELECT id FROM " + table + " WHERE id IN (0, 1, 20)")
                        .equals(List.of("20")));
        assertVerified(table, 19);
    }

    private String doctor(String settings) throws Exception {
        Run.Result result = Run.tailrace(
                scratch, "doctor", "--config", Files.writeString(scratch.resolve("wrong.properties"), settings));
        assertThat(result.status()).isNotZero();
        return result.out() + result.err();
    }
}
