package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two clusters of one node, with a table of the same name, share Kafka, the registry, Connect and Postgres. One prefix begins with the other. */
@Tag("long")
class TwoClustersIT {
    private static final String OTHER = "cdc-eu";

    @TempDir
    Path scratch;

    @AfterEach
    void stop() {
        Stack.stop();
    }

    @Test
    void neitherSeesNorHoldsBackTheOther() throws Exception {
        Stack.startInstead(options -> options.nodes(2)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES)
                .setting("cassandra-2", "cluster_name", "europe")
                .setting("agent-2", "topic.prefix", OTHER)
                .setting("reconciler-2", "topic.prefix", OTHER));
        Stack.sandbox().restart(Stack.sandbox().addSecond(Part.RECONCILER));
        Path other = settings(OTHER, 2);
        Path first = settings(Endpoints.TOPIC_PREFIX, 1);
        Path pipeline = Files.writeString(scratch.resolve("eu.yaml"), """
                prefix: %s
                sinks:
                  replica-eu:
                    type: postgres
                    url: %s
                    tables: [{name: shop.t, target: eu.t}]
                """.formatted(
                        OTHER, Stack.endpoints().postgres()));

        try (CqlSession one = connect(1);
                CqlSession two = connect(2)) {
            fill(one, "text", "'first'");
            fill(two, "int", "2");
            TopicRig.SOON.until(() -> TopicRig.topics().contains(OTHER + "-rows.shop.t"));
            Run.tailrace(scratch, "apply", "--config", other, pipeline).assertStatus(0);
            for (Path settings : List.of(first, other)) {
                Run.tailrace(scratch, "wait", "--config", settings, "--timeout", 60)
                        .assertStatus(0);
                Run.tailrace(scratch, "verify", "--config", settings).assertStatus(0);
            }
            assertThat(Stack.query("SELECT v FROM shop.t")).containsExactly("first", "first");
            assertThat(Stack.query("SELECT v FROM eu.t")).containsExactly("2", "2");
            assertThat(Run.tailrace(scratch, "doctor", "--config", other)
                            .assertStatus(0)
                            .out())
                    .doesNotContain("postgres ");
            assertThat(Run.tailrace(scratch, "status", "--config", first).out()).doesNotContain("replica-eu");

            Stack.sandbox().stop("agent-2");
            one.execute("TRUNCATE shop.t");
            Run.tailrace(scratch, "wait", "--config", first, "--timeout", 60).assertStatus(0);
            assertThat(Stack.query("SELECT v FROM shop.t")).isEmpty();
            assertThat(Stack.query("SELECT v FROM eu.t")).hasSize(2);
        }
    }

    private Path settings(String prefix, int node) throws IOException {
        return Files.writeString(
                scratch.resolve(prefix + ".properties"),
                Files.readString(Stack.sandbox().settingsFile())
                        .replaceAll("topic.prefix.*", "topic.prefix=" + prefix)
                        .replaceAll(
                                "cassandra.nodes.*",
                                "cassandra.nodes="
                                        + Stack.endpoints().cassandraAddresses().get(node - 1)));
    }

    private static CqlSession connect(int node) {
        return CqlSession.builder()
                .addContactPoint(Stack.endpoints().cassandra().get(node - 1))
                .withLocalDatacenter(Endpoints.DATACENTER)
                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Stack.TIMEOUT)
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .build())
                .build();
    }

    private static void fill(CqlSession session, String type, String value) {
        session.execute("CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
        session.execute("CREATE TABLE shop.t (p int PRIMARY KEY, v " + type + ") WITH cdc = true");
        session.execute("UPDATE shop.t SET v = " + value + " WHERE p IN (1, 2)");
    }
}
