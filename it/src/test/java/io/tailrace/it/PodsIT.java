package io.tailrace.it;

import static io.tailrace.it.ApiServer.CHART;
import static io.tailrace.it.ApiServer.JSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The containers of the chart and the sidecar, as {@link Pod processes}. Cassandra, Kafka and Postgres each want a password. */
@Tag("long")
class PodsIT {
    private static final String CONNECT_ADDRESS = "127.0.0.23";
    private static final String CONFIG = " --config /etc/tailrace/tailrace.properties";

    private final LoginJar login = new LoginJar();
    private final List<Pod> pods = new ArrayList<>();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    private ApiServer server;
    private Pod.Cluster cluster;

    @AfterEach
    void stop() {
        pods.forEach(Pod::close);
        Stack.stop();
        if (server != null) {
            server.close();
        }
    }

    @Test
    void theSinkEqualsSelectAlsoAfterEveryPodIsReplaced() throws Exception {
        assumeThat(ChildProcess.isOnPath("bwrap")).as("bwrap on the PATH").isTrue();
        server = ApiServer.start(folder("api"));
        startServers();
        install();

        // The chart goes first, and must come up with no agent and no table.
        Pod reconciler = start(template("statefulset/tailrace-reconciler"), "127.0.0.22");
        Pod connect = start(template("deployment/tailrace-connect"), CONNECT_ADDRESS);
        reconciler.awaitProbes();
        connect.awaitProbes();
        assertThat(apply()).contains("Applied.");
        Pod agent = start(Sidecar.ofCluster().pod(), OperatorNode.POD_ADDRESS);
        agent.awaitProbes();
        try (CqlSession cql = OperatorNode.superuser()) {
            DocumentedRights.statements("cql", "hush-cassandra").stream()
                    .filter(statement -> !statement.contains("viewer"))
                    .forEach(cql::execute);
            cql.execute("CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            cql.execute("CREATE TABLE shop.carts (id int PRIMARY KEY, v text)");
            write(cql, 0, 20, "from the snapshot");
            cql.execute("ALTER TABLE shop.carts WITH cdc = true");
            awaitEqual(cql, 20);
            write(cql, 10, 30, "from the log");
            awaitEqual(cql, 30);
        }
        connect.exec("tailrace wait --timeout 90" + CONFIG).assertStatus(0);
        assertThat(connect.exec("tailrace status" + CONFIG).out()).contains(OperatorNode.POD_ADDRESS + ":");
        agent.exec("tailrace doctor --config /etc/tailrace/agent.properties").assertStatus(0);

        pods.forEach(Pod::close);
        assertThat(agent.log()).contains("Agent has stopped", "snapshot");
        assertThat(connect.log()).contains("Advertised URI: http://" + CONNECT_ADDRESS, "Kafka Connect stopped");
        Stack.sandbox().stop("cassandra-1");
        // The operator starts Cassandra long after the pod's containers.
        agent = start(Sidecar.ofCluster().pod(), OperatorNode.POD_ADDRESS);
        agent.awaitProbes();
        start(template("statefulset/tailrace-reconciler"), "127.0.0.24");
        connect = start(template("deployment/tailrace-connect"), CONNECT_ADDRESS);
        Stack.sandbox().restart("cassandra-1");
        try (CqlSession cql = OperatorNode.superuser()) {
            write(cql, 25, 40, "in new pods");
            cql.execute("DELETE FROM shop.carts WHERE id = 0");
            awaitEqual(cql, 39);
        }
        connect.awaitProbes();
        assertThat(apply()).contains("Nothing to change.");
        assertThat(agent.log()).doesNotContainIgnoringCase("resync");
        for (Pod pod : pods) {
            assertThat(pod.log()).doesNotContain("hush-");
        }
    }

    private void startServers() throws Exception {
        OperatorNode node = new OperatorNode(folder("server-data"), folder("server-config"));
        Stack.startInstead(options -> asOperated(node, login.addListener(options))
                .nodes(1)
                .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES)
                .file(
                        Part.POSTGRES,
                        "pg_hba.conf",
                        "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"));
        node.writeConfig();
        SandboxSinks.sql("CREATE ROLE sink SUPERUSER LOGIN PASSWORD 'hush-postgres'");
        cluster = new Pod.Cluster(
                server,
                scratch,
                LoginJar.writeTo(scratch.resolve("extra")),
                Map.of("server-data", node.data(), "server-config", node.config(), "state", folder("state")),
                CONNECT_ADDRESS + " tailrace-connect");
    }

    private SandboxOptions asOperated(OperatorNode node, SandboxOptions options) {
        try {
            return node.setUp(options, folder("jdk"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Iceberg is there for what it asks of a container: native libraries, a temporary folder, and a user. */
    private void install() throws Exception {
        secret("tailrace", Map.of("KAFKA_PASSWORD", LoginJar.PASSWORD));
        secret("tailrace-sinks", Map.of("PG_PASSWORD", "hush-postgres"));
        secret("tailrace-agent", Map.of("KAFKA_PASSWORD", LoginJar.PASSWORD, "CASSANDRA_PASSWORD", "hush-cassandra"));
        Map<String, String> settings = new HashMap<>(login.settings("${file:/run/secrets/tailrace/KAFKA_PASSWORD}"));
        settings.put("schema.registry.url", Stack.endpoints().registry());
        Path values = Files.writeString(
                scratch.resolve("values.json"),
                JSON.writeValueAsString(Map.of(
                        "image",
                        "tailrace",
                        "settings",
                        settings,
                        "secret",
                        "tailrace",
                        "connect",
                        Map.of("secret", "tailrace-sinks"))));
        Path pipeline = Files.writeString(scratch.resolve("pipeline.yaml"), """
                sinks:
                  replica:
                    type: postgres
                    url: %s
                    tables: [shop.*]
                  lake:
                    type: iceberg
                    url: file:///tmp/lake
                    settings: {commit.interval.ms: 2000, tasks.max: 1}
                """.formatted(
                        Stack.endpoints().postgres().replace("postgres@", "sink:${env:PG_PASSWORD}@")));
        Run.Result chart =
                server.helm("template", "tailrace", CHART, "-f", values, "--set-file", "pipeline=" + pipeline);
        server.create(chart.assertStatus(0).out()).assertStatus(0);

        JsonNode configMap = Sidecar.read("agent-settings.yaml");
        Properties example = new Properties();
        example.load(new StringReader(configMap.at("/data/agent.properties").asText()));
        settings.putAll(login.settings("${env:KAFKA_PASSWORD}"));
        settings.put("cassandra.jmx.port", String.valueOf(Stack.endpoints().jmxPort(1)));
        example.stringPropertyNames().forEach(name -> settings.putIfAbsent(name, example.getProperty(name)));
        ((ObjectNode) configMap.path("data")).put("agent.properties", TextFiles.propertiesText(settings));
        server.create(configMap).assertStatus(0);
    }

    private void secret(String name, Map<String, String> data) throws Exception {
        server.create(JSON.valueToTree(Map.of(
                        "apiVersion", "v1", "kind", "Secret", "metadata", Map.of("name", name), "stringData", data)))
                .assertStatus(0);
    }

    private JsonNode template(String workload) throws Exception {
        return server.get(workload).requiredAt("/spec/template/spec");
    }

    private Pod start(JsonNode spec, String address) throws Exception {
        Pod pod = new Pod(cluster, spec, address);
        pods.add(pod);
        return pod;
    }

    private String apply() throws Exception {
        return start(template("job/tailrace-apply"), "127.0.0.25")
                .finish()
                .assertStatus(0)
                .out();
    }

    private Path folder(String name) throws IOException {
        return Files.createDirectories(scratch.resolve(name));
    }

    private static void write(CqlSession cql, int from, int until, String value) {
        for (int id = from; id < until; id++) {
            cql.execute("INSERT INTO shop.carts (id, v) VALUES (?, ?)", id, value);
        }
    }

    private static void awaitEqual(CqlSession cql, int rows) {
        List<String> selected = cql.execute("SELECT id, v FROM shop.carts")
                .map(row -> row.getInt(0) + " " + row.getString(1))
                .all();
        assertThat(selected).hasSize(rows);
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(Stack.query("SELECT id || ' ' || v FROM shop.carts"))
                        .containsExactlyInAnyOrderElementsOf(selected));
    }
}
