package io.tailrace.it;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;

/**
 * The sandbox's node as K8ssandra runs one. Its {@code cassandra.yaml} names no folder, and its home has a link to the
 * volume, which the agent's container lacks.
 *
 * @param data the volume {@code server-data}
 * @param config the volume {@code server-config}
 */
record OperatorNode(Path data, Path config) {
    static final String POD_ADDRESS = "127.0.0.21";

    /** The sandbox starts {@code bin/java} of a JDK, which here is a script that first lays out the folders. */
    SandboxOptions setUp(SandboxOptions options, Path scratch) throws IOException {
        Path stack = Path.of("target/stack").toAbsolutePath();
        Path servers = Archives.HOME.resolve("servers");
        List<String> command = new Jail(scratch, 999, "")
                .add("--ro-bind", servers, servers, "--bind", stack, stack, "--bind", data, "/var/lib/cassandra")
                .add("--symlink", "/var/lib/cassandra", "/opt/cassandra/data")
                .command(List.of(Jail.JAVA_HOME + "/bin/java"));
        Path java = Files.writeString(
                Files.createDirectories(scratch.resolve("bin")).resolve("java"),
                """
                #!/bin/sh
                '%s' "$@" &
                # bwrap would end at the signal, and leave the node running.
                trap 'kill $(pgrep -P $!); wait' TERM
                wait
                """.formatted(String.join("' '", command)));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        for (String folder : List.of("saved_caches", "hints", "commitlog", "cdc_raw")) {
            options.setting(Part.CASSANDRA, folder + "_directory", "");
        }
        Sidecar.read(Sidecar.DATACENTER)
                .requiredAt("/spec/config/cassandra-yaml")
                .forEachEntry((name, value) -> options.setting(Part.CASSANDRA, name, value.asText()));
        return options.cassandraServer("cassandra", scratch)
                .setting(Part.CASSANDRA, "data_file_directories", "[]")
                .setting(Part.CASSANDRA, "broadcast_rpc_address", POD_ADDRESS)
                .cassandraProperty("cassandra.storagedir", "/opt/cassandra/data")
                .cassandraProperty("cassandra.superuser_setup_delay_ms", "0");
    }

    /** The operator has the node listen on every address. A test's does not, but the agent is told so. */
    void writeConfig() throws IOException {
        String yaml = Files.readString(Stack.sandbox().folder("cassandra-1").resolve("cassandra.yaml"));
        Files.writeString(
                config.resolve("cassandra.yaml"), yaml.replaceFirst("(?m)^rpc_address:.*", "rpc_address: 0.0.0.0"));
    }

    /** The node makes its first user a moment after it starts. */
    static CqlSession superuser() {
        return Awaitility.await()
                .atMost(Stack.TIMEOUT)
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .until(
                        () -> CqlSession.builder()
                                .addContactPoints(Stack.endpoints().cassandra())
                                .withLocalDatacenter(Endpoints.DATACENTER)
                                .withAuthCredentials("cassandra", "cassandra")
                                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Stack.TIMEOUT)
                                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                                        .build())
                                .build(),
                        session -> true);
    }
}
