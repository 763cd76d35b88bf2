package io.tailrace.it;

import static io.tailrace.it.SecuredStack.CASSANDRA_PASSWORD;
import static io.tailrace.it.SecuredStack.POSTGRES_PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole pipeline with logins, TLS and least privileges. Every key and value of a row starts with {@code private}. */
@Order(2)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SecuredPipelineIT {
    private static final String WRONG = "hush-wrong";
    private static final int SPOILING = Order.DEFAULT + 1;

    enum Fault {
        UNKNOWN_AUTHORITY("is not trusted: its certificate is not from a trusted authority"),
        OTHER_HOST("is not trusted: its certificate does not name that host"),
        WRONG_PASSWORD("(refuse[sd] the login|denied access)");

        private final String words;

        Fault(String words) {
            this.words = words;
        }

        String reportedOf(String server) {
            return server + "( at \\S+)? " + words;
        }
    }

    @TempDir
    static Path scratch;

    private static SecuredStack stack;
    private static SecuredClients clients;

    @BeforeAll
    static void start() throws Exception {
        stack = new SecuredStack(scratch);
        clients = new SecuredClients(stack, scratch);
        stack.start();
        cql("CREATE TABLE shop.orders (id text PRIMARY KEY, a text, b text)");
        cql("INSERT INTO shop.orders (id, a) VALUES ('private-old', 'private-before-capture')");
        cql("ALTER TABLE shop.orders WITH cdc = true");
        assertThat(clients.register(sink())).startsWith("201");
        awaitEqual();
    }

    @AfterAll
    static void stop() throws Exception {
        stack.stop();
    }

    @Test
    void writesDeletesAndSchemaChangesArrive() throws Exception {
        cql("INSERT INTO shop.orders (id, a) VALUES ('private-gone', 'private-brief')");
        awaitEqual();
        cql("ALTER TABLE shop.orders ADD c text");
        cql("ALTER TABLE shop.orders WITH gc_grace_seconds = 8640000");
        cql("INSERT INTO shop.orders (id, a, c) VALUES ('private-new', 'private-a', 'private-c')");
        cql("DELETE FROM shop.orders WHERE id = 'private-gone'");
        awaitEqual();

        assertThat(sql("SELECT c FROM shop.orders WHERE id = 'private-new'")).containsExactly("private-c");
        ConfigResource rows = new ConfigResource(ConfigResource.Type.TOPIC, "cdc-rows.shop.orders");
        try (Admin admin = stack.admin()) {
            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(admin.describeConfigs(List.of(rows))
                                    .all()
                                    .get()
                                    .get(rows)
                                    .get("delete.retention.ms")
                                    .value())
                            .asLong()
                            .isGreaterThanOrEqualTo(8_640_000_000L));
        }
    }

    @Test
    void aReconcilerComesBackFromItsChangelog() throws Exception {
        stack.sandbox().stop("reconciler");
        Stack.empty(stack.sandbox().folder("reconciler").resolve("state"));
        stack.sandbox().restart("reconciler");
        cql("UPDATE shop.orders SET b = 'private-merged' WHERE id = 'private-old'");
        awaitEqual();
    }

    @Test
    void aViewerLooks() throws Exception {
        assertThat(clients.run("viewer", "status").assertStatus(0).out()).contains("shop.orders", "postgres");
        assertThat(clients.run("viewer", "doctor").assertStatus(0).out())
                .containsPattern("(?i)ok +sinks")
                .doesNotContain("may not");
        assertThat(clients.run("viewer", "wait shop.orders").assertStatus(0).out())
                .contains("shop.orders in postgres");
        assertThat(clients.run("viewer", "tail shop.orders --no-follow")
                        .assertStatus(0)
                        .out())
                .contains("private-before-capture");
        assertThat(clients.run("viewer", clients.verify()).assertStatus(0).out())
                .contains("equal");
    }

    @Test
    void anOperatorRepairsAndResyncs() throws Exception {
        sql("UPDATE shop.orders SET a = 'private-tampered' WHERE id = 'private-old'");
        clients.run("operator", clients.verify() + " --repair --show 0").assertStatus(0);
        awaitEqual();
        assertThat(clients.run("operator", "snapshot shop.orders")
                        .assertStatus(0)
                        .out())
                .contains("Every node has finished");
    }

    @Test
    void anAgentsOwnRightsPassTheDoctor() throws Exception {
        assertThat(clients.run(agentFile(), "doctor").assertStatus(0).out())
                .containsPattern("(?i)ok +node")
                .contains("0 errors, 0 warnings");
    }

    @Test
    void theRegistryTakesAClientCertificate() throws Exception {
        Map<String, String> settings = stack.settings("viewer");
        settings.remove("basic.auth.user.info");
        // Relative to the settings file.
        settings.put(
                "schema.registry.ssl.keystore.location",
                stack.certificates.keyStore.getFileName().toString());
        settings.put("schema.registry.ssl.keystore.password", Certificates.PASSWORD);

        assertThat(clients.run(settings, "tail shop.orders --no-follow")
                        .assertStatus(0)
                        .out())
                .contains("private-old");
    }

    @ParameterizedTest
    @EnumSource
    void theServicesClientsNameTheFault(Fault fault) throws Exception {
        Map<String, String> spoilt = spoilt(fault);
        assertThat(clients.run(spoilt, "doctor").assertStatus(1).out())
                .containsPattern(fault.reportedOf("Cassandra"))
                .containsPattern(fault.reportedOf("Kafka"))
                .containsPattern(fault.reportedOf("registry"));

        // verify has a session of its own kind.
        Map<String, String> settings = stack.settings("viewer");
        List.of("cassandra.nodes", "cassandra.driver.config.file")
                .forEach(name -> settings.put(name, spoilt.get(name)));
        assertThat(errorOf(settings, clients.verify())).containsPattern(fault.reportedOf("Cassandra"));
    }

    @ParameterizedTest
    @EnumSource
    void theSinkNamesTheFault(Fault fault) throws Exception {
        Map<String, String> sink =
                clients.sink("tailrace_sink", fault == Fault.WRONG_PASSWORD ? WRONG : POSTGRES_PASSWORD);
        sink.computeIfPresent("connection.url", (name, url) -> switch (fault) {
            case UNKNOWN_AUTHORITY -> stack.replicaUrl();
            case OTHER_HOST -> otherHost(url);
            case WRONG_PASSWORD -> url;
        });

        assertThat(clients.register(sink)).startsWith("400").containsPattern(fault.reportedOf("Postgres"));
    }

    @Test
    void withoutATrustStoreTheJvmsIsUsedAndTheHostIsStillChecked() throws Exception {
        Map<String, String> settings = spoilt(Fault.UNKNOWN_AUTHORITY);

        clients.runTrusting(settings, clients.verify(stack.replicaUrl())).assertStatus(0);
        assertThat(clients.runTrusting(settings, clients.verify(otherHost(stack.replicaUrl())))
                        .assertStatus(2)
                        .out())
                .containsPattern(Fault.OTHER_HOST.reportedOf("Postgres"));
    }

    @Test
    void theCheckOfPostgresCanBeSwitchedOff() throws Exception {
        Map<String, String> sink = sink();
        sink.put("connection.url", stack.replicaUrl() + "?sslmode=require");

        assertThat(clients.validate(sink)).startsWith("200").contains("\"error_count\":0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parked list", "snapshot shop.orders"})
    void aCommandNamesAWrongKafkaPassword(String command) throws Exception {
        assertThat(errorOf(spoilt(Fault.WRONG_PASSWORD), command))
                .containsPattern(Fault.WRONG_PASSWORD.reportedOf("Kafka"));
    }

    @Test
    void aMissingRightIsNamed() throws Exception {
        assertThat(errorOf(stack.settings("viewer"), "snapshot shop.orders"))
                .contains("may write to no topic", "docs/guides/security.md");
        Map<String, String> reconciler = stack.settings("agent");
        reconciler.putAll(Map.of("state.dir", "state", "metrics.port", "-1"));
        assertThat(errorOf(reconciler, "reconciler")).contains("cdc-reconciler", "docs/guides/security.md");
        assertThat(errorOf(stack.settings("stranger"), "parked list"))
                .contains("cdc-parked", "docs/guides/security.md");
    }

    @Test
    @Order(SPOILING)
    void changesAreParkedByBothStages() throws Exception {
        cql("CREATE TABLE shop.notes (id text PRIMARY KEY, a text, b text) WITH cdc = true");
        String half = "private ".repeat(SecuredStack.MAX_EVENT_BYTES / 12);
        cql("INSERT INTO shop.notes (id, a) VALUES ('private-large', '" + half + half + "')");
        // This row is withheld, which the reconciler logs.
        cql("UPDATE shop.notes SET a = '" + half + "' WHERE id = 'private-growing'");
        cql("UPDATE shop.notes SET b = '" + half + "' WHERE id = 'private-growing'");
        litter("cdc.shop.orders");

        await().atMost(Stack.TIMEOUT)
                .pollInSameThread()
                .untilAsserted(
                        () -> assertThat(clients.run("viewer", "parked list").out())
                                .contains("\tagent\tshop.notes", "\treconciler\tshop.orders"));
        assertThat(clients.run(agentFile(), "parked replay").assertStatus(1).out())
                .contains("1 still parked");
        clients.run(agentFile(), "parked discard --table shop.notes").assertStatus(0);
    }

    @Test
    @Order(SPOILING)
    void rowsAreRefusedAndThenSetAside() throws Exception {
        // Postgres quotes the whole row in this error.
        sql("ALTER TABLE shop.orders ADD CONSTRAINT polite CHECK (a <> 'private-rude')");
        cql("INSERT INTO shop.orders (id, a) VALUES ('private-refused', 'private-rude')");
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(
                        () -> assertThat(clients.run("viewer", "status").out()).contains("constraint polite"));
        assertThat(clients.run("viewer", "doctor").assertStatus(1).out()).contains("postgres");

        cql("INSERT INTO shop.orders (id, a) VALUES ('private-nul', 'private\0text')");
        litter("cdc-rows.shop.orders");
        Map<String, String> tolerant = sink();
        tolerant.putAll(Map.of(
                "errors.tolerance", "all",
                "errors.log.enable", "true",
                "errors.deadletterqueue.topic.name", "rejected-rows",
                "errors.deadletterqueue.topic.replication.factor", "1"));
        assertThat(clients.register(tolerant)).startsWith("200");
        await().atMost(Stack.TIMEOUT)
                .untilAsserted(
                        () -> assertThat(connect("/connectors/postgres/status")).doesNotContain("FAILED"));
        try (Admin admin = stack.admin()) {
            TopicPartition queue = new TopicPartition("rejected-rows", 0);
            await().atMost(Stack.TIMEOUT)
                    .ignoreExceptions()
                    .until(() -> admin.listOffsets(Map.of(queue, OffsetSpec.latest()))
                                    .partitionResult(queue)
                                    .get()
                                    .offset()
                            >= 3);
        }
    }

    @Test
    @Order(SPOILING + 1)
    void noSecretAndNoRowValueHasBeenShown() throws Exception {
        assertThat(clients.run("viewer", "status --json").assertStatus(1).out()).contains("parked change");
        assertThat(connect("/connectors?expand=info&expand=status")).contains("tailrace_sink");
        assertThat(connect("/connectors/postgres/tasks")).contains("tailrace_sink");
        assertThat(clients.get(Scraped.exporterOf(stack.sandbox()) + "/metrics"))
                .contains("tailrace_sink_rejected_total");
        List<String> said = new ArrayList<>();
        for (String service : List.of("agent-1", "reconciler")) {
            assertThat(clients.get(stack.endpoints().metrics(service) + "/metrics"))
                    .contains("shop");
            clients.get(stack.endpoints().metrics(service) + "/health");
        }
        for (String process : List.of("agent-1", "reconciler", "connect")) {
            said.add(Files.readString(stack.sandbox().log(process)));
            assertThat(said.get(said.size() - 1)).contains("shop.");
        }
        said.addAll(clients.transcript);

        // As text, in hex, in Base64 and as an array.
        Pattern leak = Pattern.compile(String.join(
                "|",
                "hush",
                RegistryProxy.BASIC,
                "private[- \\x00\\\\]",
                HexFormat.of().formatHex("private".getBytes(UTF_8)),
                "cHJpdmF0",
                "112, 114, 105, 118"));
        assertThat(said.stream().flatMap(String::lines).filter(leak.asPredicate()))
                .isEmpty();
    }

    /** A viewer's settings, with the fault in each of its three clients. */
    private static Map<String, String> spoilt(Fault fault) throws IOException {
        Map<String, String> settings = stack.settings("viewer");
        switch (fault) {
            case UNKNOWN_AUTHORITY -> {
                settings.keySet().removeIf(name -> name.contains("ssl.truststore"));
                settings.put(
                        "cassandra.driver.config.file", stack.driverFile("tailrace_viewer", CASSANDRA_PASSWORD, false));
            }
            case OTHER_HOST -> settings.replaceAll((name, value) -> otherHost(value));
            case WRONG_PASSWORD -> {
                settings.replaceAll((name, value) -> value.replaceAll("hush-\\w+", WRONG));
                settings.put("cassandra.driver.config.file", stack.driverFile("tailrace_viewer", WRONG, true));
            }
        }
        return settings;
    }

    private static String otherHost(String address) {
        return address.replace("127.0.0.1", "localhost");
    }

    private static String errorOf(Map<String, String> settings, String command) throws Exception {
        // Kafka's clients log a refusal too.
        List<String> lines = clients.run(settings, command)
                .assertStatus(2)
                .err()
                .lines()
                .filter(line -> line.startsWith("tailrace: "))
                .toList();
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    private static Map<String, String> sink() throws IOException {
        return clients.sink("tailrace_sink", POSTGRES_PASSWORD);
    }

    private static Path agentFile() {
        return stack.sandbox().folder("agent-1").resolve("agent.properties");
    }

    private static String connect(String path) throws IOException {
        return clients.get(stack.endpoints().connect() + path);
    }

    private static void litter(String topic) throws Exception {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", stack.endpoints().kafka()),
                new StringSerializer(),
                new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "private-key", "{\"private-litter\": 1}"))
                    .get();
        }
    }

    private static void awaitEqual() {
        await().atMost(Stack.TIMEOUT)
                .ignoreExceptionsInstanceOf(SQLException.class)
                .failFast(() -> stack.sandbox().requireRunning())
                .untilAsserted(() -> assertThat(
                                sql(
                                        "SELECT id || ' ' || coalesce(a, 'null') || ' ' || coalesce(b, 'null') FROM shop.orders"))
                        .containsExactlyInAnyOrderElementsOf(stack.cassandra()
                                .execute("SELECT id, a, b FROM shop.orders")
                                .map(row -> row.getString(0) + " " + row.getString(1) + " " + row.getString(2))
                                .all()));
    }

    private static void cql(String statement) {
        stack.cassandra().execute(statement);
    }

    /** The first column of the result, if there is one. */
    private static List<String> sql(String statement) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Connection replica = stack.replica();
                Statement query = replica.createStatement()) {
            if (query.execute(statement)) {
                for (ResultSet rows = query.getResultSet(); rows.next(); ) {
                    values.add(rows.getString(1));
                }
            }
        }
        return values;
    }
}
