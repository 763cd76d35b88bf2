package io.tailrace.it;

import static io.tailrace.it.ApiServer.CHART;
import static io.tailrace.it.ApiServer.JSON;
import static io.tailrace.it.ApiServer.SIDECARS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real API server says to the chart and to the sidecar's examples. {@link PodsIT} runs their commands. */
@Tag("long")
class KubernetesIT {
    private static final String REQUIRED = """
            image: tailrace:test
            settings:
              kafka.bootstrap.servers: kafka-1:9092,kafka-2:9092
              schema.registry.url: http://registry:8081
            """;
    private static final String ALL = REQUIRED + """
              topic.replication.factor: 3
              kafka.sasl.jaas.config: >
                a.Login required
                username="domain\\user" password="${file:/run/secrets/tailrace/KAFKA}";
              kafka.ssl.truststore.certificates: "one\\ntwo"
            secret: logins
            pipeline: "sinks: {}"
            pod:
              imagePullSecrets: [{name: registry}]
              securityContext: {runAsUser: 1234}
            reconciler:
              replicas: 2
              storageClassName: fast
              settings: {state.memory.bytes: 1073741824}
            connect:
              secret: sinks
              settings: {group.id: mine}
            console:
              tlsSecret: certificate
              hosts: [console.example]
            """;

    @TempDir
    static Path scratch;

    private static ApiServer server;

    @BeforeAll
    static void start() throws Exception {
        server = ApiServer.start(scratch);
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    private static Run.Result helm(String values, Object... arguments) throws Exception {
        Path file = Files.writeString(scratch.resolve("values.yaml"), values);
        return server.helm(Stream.concat(Stream.of(arguments), Stream.of(CHART, "-f", file))
                .toArray());
    }

    /** Only pods are refused, and no controller runs to make them. */
    private static Run.Result admit(JsonNode spec) throws Exception {
        ObjectNode pod = JSON.createObjectNode().put("apiVersion", "v1").put("kind", "Pod");
        pod.putObject("metadata").put("name", "tried");
        return server.create(pod.set("spec", spec), "--dry-run=server");
    }

    private static Properties settings(String configMap, String file) throws Exception {
        Properties settings = new Properties();
        settings.load(new StringReader(
                server.get("configmap/" + configMap).at("/data/" + file).asText()));
        return settings;
    }

    @Test
    void theChartInstallsWithTheRequiredValuesAndUpgradesToOthers() throws Exception {
        helm(REQUIRED, "lint", "--strict").assertStatus(0);
        helm(REQUIRED, "install", "few").assertStatus(0);
        assertThat(server.get("deployment/few-console").toString())
                .as("without TLS, the console stays on loopback")
                .doesNotContain("--listen");
        JsonNode before = server.get("statefulset/few-reconciler").at("/spec/template/metadata");

        helm(REQUIRED + "  topic.partitions: 8", "upgrade", "few").assertStatus(0);

        assertThat(server.get("statefulset/few-reconciler").at("/spec/template/metadata"))
                .as("new settings replace the pods")
                .isNotEqualTo(before);
        assertThat(server.get("configmap/few-connect").at("/metadata/labels").toString())
                .contains("Helm");
        assertThat(CHART.resolve("Chart.yaml")).content().contains("appVersion: " + Archives.VERSION + "\n");
    }

    @Test
    void withEveryValueItIsStrictlyValidAndItsPodsAreAdmittedAsRestricted() throws Exception {
        server.create(helm(ALL, "template", "all").assertStatus(0).out()).assertStatus(0);

        for (String name : List.of(
                "statefulset/all-reconciler", "deployment/all-connect", "deployment/all-console", "job/all-apply")) {
            JsonNode workload = server.get(name).path("spec");
            ObjectNode spec = (ObjectNode) workload.at("/template/spec");
            workload.path("volumeClaimTemplates")
                    .forEach(claim -> spec.withArrayProperty("volumes")
                            .addObject()
                            .put("name", claim.at("/metadata/name").asText())
                            .putObject("persistentVolumeClaim")
                            .put("claimName", "claim"));
            admit(spec).assertStatus(0);
            assertThat(spec.at("/containers/0/resources/limits").has("memory")).isTrue();
            assertThat(spec.toString().contains("\"sinks\""))
                    .as("%s has the sinks' secrets", name)
                    .isEqualTo(name.endsWith("connect"));

            spec.withObjectProperty("securityContext").put("runAsUser", 0);
            assertThat(admit(spec).err()).contains("violates PodSecurity");
        }
        assertThat(settings("all-reconciler", "reconciler.properties"))
                .containsEntry("state.memory.bytes", "1073741824")
                .containsEntry("kafka.ssl.truststore.certificates", "one\ntwo");
        assertThat(settings("all-connect", "worker.properties"))
                .containsEntry("group.id", "mine")
                .containsEntry("config.storage.replication.factor", "3")
                .containsEntry(
                        "consumer.sasl.jaas.config",
                        "a.Login required username=\"domain\\user\" password=\"${directory:/run/secrets/tailrace:KAFKA}\";");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image=                                                     | image
            settings.kafka\\.bootstrap\\.servers=                      | kafka.bootstrap.servers
            reconciler.replica=2                                       | replica
            settings.topic.prefix=other                                | topic
            settings.basic\\.auth\\.user\\.info=me:hunter2             | has a secret in clear
            settings.kafka\\.sasl\\.jaas\\.config=A password="hunter2" | has a secret in clear
            settings.schema\\.registry\\.url=http://me:hunter2@host    | has a secret in clear
            """)
    void aWrongValueIsRefusedByName(String value, String complaint) throws Exception {
        assertThat(helm(REQUIRED, "template", "wrong", "--set", value)
                        .assertStatus(1)
                        .err())
                .contains(complaint)
                .doesNotContain("hunter2");
    }

    @Test
    void bothExamplesHaveOneSidecarWhichIsAdmittedAsRestrictedAndLeavesReadinessToTheNode() throws Exception {
        Sidecar sidecar = Sidecar.ofCluster();

        assertThat(Sidecar.ofDatacenter()).isEqualTo(sidecar);
        server.create(SIDECARS.resolve("agent-settings.yaml")).assertStatus(0);
        admit(sidecar.pod()).assertStatus(0);
        assertThat(sidecar.containers().toString()).doesNotContain("readinessProbe", "startupProbe");
    }

    @ParameterizedTest
    @CsvSource({"k8ssandra-operator, " + Sidecar.CLUSTER, "cass-operator, " + Sidecar.DATACENTER})
    void anExampleFitsItsOperatorsDefinition(String operator, String example) throws Exception {
        String folder = System.getProperty("k8ssandra.sources", "");
        assumeThat(folder)
                .as("-Dk8ssandra.sources, a folder with a checkout of each operator")
                .isNotEmpty();
        server.kubectl("create", "-k", Path.of(folder, operator, "config/crd")).assertStatus(0);
        String text = Files.readString(SIDECARS.resolve(example));

        await().atMost(Stack.TIMEOUT).untilAsserted(() -> server.create(text).assertStatus(0));
        assertThat(server.create(text.replace("livenessProbe", "liveProbe")).err())
                .contains("unknown field");
    }
}
