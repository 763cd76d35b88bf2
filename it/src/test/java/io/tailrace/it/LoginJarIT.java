package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.process.Ports;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** An agent, a command, and the reconciler and worker of {@code tailrace server} log in to Kafka with a jar of the user's. */
@Tag("long")
class LoginJarIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    private Run startWithJar(Object... arguments) throws IOException {
        Stream<String> launcher =
                Stream.of("env", "TAILRACE_CLASSPATH=" + scratch.resolve("jars/*"), Archives.HOME + "/bin/tailrace");
        return new Run(
                scratch,
                Stream.concat(launcher, Stream.of(arguments).map(String::valueOf))
                        .toList());
    }

    @Test
    void everyProcessTakesItFromOneVariable() throws Exception {
        LoginJar login = new LoginJar();
        LoginJar.writeTo(scratch.resolve("jars"));
        Stack.startInstead(options ->
                login.addListener(options.nodes(1).only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES)));
        Stack.createKeyspace("login", 1);
        SandboxSinks.createTable("login.rows", 20);
        Map<String, String> settings = new HashMap<>(login.settings(LoginJar.PASSWORD));
        settings.putAll(Map.of(
                "topic.prefix", "cdc", "schema.registry.url", Stack.endpoints().registry(), "metrics.port", "0"));
        Path shared = TextFiles.writeProperties(scratch.resolve("shared.properties"), settings);
        settings.put("offset.backing.store.dir", "agent");
        settings.put("cassandra.config", Stack.sandbox().folder("cassandra-1") + "/cassandra.yaml");
        settings.put("cassandra.jmx.port", String.valueOf(Stack.endpoints().jmxPort(1)));
        Path forAgent = TextFiles.writeProperties(scratch.resolve("agent.properties"), settings);
        Path pipeline = Files.writeString(
                scratch.resolve("pipeline.yaml"),
                "sinks: {replica: {type: postgres, url: '%s'}}"
                        .formatted(Stack.endpoints().postgres()));
        Path dir = scratch.resolve("server");

        assertThat(Run.tailrace(scratch, "status", "--config", shared).onlyError())
                .contains("LoginJar$Handler could not be found");

        try (Run server = startWithJar(
                        "server",
                        "--dir",
                        dir,
                        "--config",
                        shared,
                        "--console-port",
                        Ports.choose(1).get(0),
                        "--connect-port",
                        Ports.choose(1).get(0),
                        pipeline);
                Run agent = startWithJar("agent", "--config", forAgent)) {
            await().atMost(Duration.ofMinutes(3))
                    .failFast(() ->
                            assertThat(server.errSoFar() + agent.errSoFar()).doesNotContain("tailrace: "))
                    .untilAsserted(() -> assertThat(server.errSoFar()).contains("Server is running"));
            Stack.awaitEqual("login");
            try (Run wait = startWithJar("wait", "--config", dir.resolve("tailrace.properties"), "--timeout", 90)) {
                wait.finish().assertStatus(0);
            }
        }
    }
}
