package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;

/**
 * One node, Kafka, the registry and Postgres, each with a login and TLS, and the pipeline on them with the
 * {@link DocumentedRights}. Every secret starts with {@code hush}. The logs stay in {@code it/target/secured/logs}.
 *
 * <p>The test and the worker's own bookkeeping use Kafka's plain listener. No part of Tailrace is told of it.
 */
final class SecuredStack {
    static final String CASSANDRA_PASSWORD = "hush-cassandra";
    static final String KAFKA_PASSWORD = "hush-kafka";
    static final String POSTGRES_PASSWORD = "hush-postgres";
    static final int MAX_EVENT_BYTES = 100_000;

    private static final Path DIR = Path.of("target/secured");

    final Certificates certificates;
    private final Path scratch;
    private final String kafka;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private RegistryProxy registry;
    private Sandbox sandbox;
    private CqlSession superuser;

    SecuredStack(Path scratch) throws Exception {
        this.scratch = scratch;
        certificates = new Certificates(scratch);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            kafka = "127.0.0.1:" + free.getLocalPort();
        }
    }

    void start() throws Exception {
        Stack.stop();
        Sandbox.discard(DIR);
        sandbox = servers().start();
        started.push(sandbox);
        registry = new RegistryProxy(endpoints().registry(), certificates);
        started.push(registry);
        grantInKafka();
        grantInPostgres();
        grantInCassandra();

        // Without Postgres among its parts, this sandbox registers no sink of its own.
        SandboxOptions pipeline = Sandbox.in(DIR)
                .progress(System.out::println)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT)
                .setting(Part.CONNECT, "config.providers", "file")
                .setting(
                        Part.CONNECT,
                        "config.providers.file.class",
                        "org.apache.kafka.common.config.provider.FileConfigProvider");
        settings("reconciler").forEach(pipeline::pipelineSetting);
        settings("agent").forEach((name, value) -> pipeline.setting(Part.AGENT, name, value));
        pipeline.pipelineSetting("basic.auth.user.info", "")
                .pipelineSetting("bearer.auth.token", RegistryProxy.TOKEN)
                .pipelineSetting("cassandra.driver.config.file", "")
                .setting(Part.AGENT, "bearer.auth.token", "");
        sandbox = pipeline.start();
        started.push(sandbox);
    }

    private SandboxOptions servers() {
        return Sandbox.in(DIR)
                .progress(System.out::println)
                .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES)
                .cassandraProperty("cassandra.superuser_setup_delay_ms", "0")
                .setting(Part.CASSANDRA, "authenticator", "PasswordAuthenticator")
                .setting(Part.CASSANDRA, "authorizer", "CassandraAuthorizer")
                .setting(
                        Part.CASSANDRA,
                        "client_encryption_options",
                        "{enabled: true, optional: false, store_type: PKCS12, keystore: '%s', keystore_password: '%s'}"
                                .formatted(certificates.keyStore, Certificates.PASSWORD))
                .setting(Part.KAFKA, "listeners", "SASL_SSL://" + kafka)
                .setting(
                        Part.KAFKA,
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL")
                .setting(Part.KAFKA, "sasl.enabled.mechanisms", "SCRAM-SHA-512")
                .setting(
                        Part.KAFKA,
                        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
                        "org.apache.kafka.common.security.scram.ScramLoginModule required;")
                .setting(Part.KAFKA, "ssl.keystore.type", "PKCS12")
                .setting(Part.KAFKA, "ssl.keystore.location", certificates.keyStore.toString())
                .setting(Part.KAFKA, "ssl.keystore.password", Certificates.PASSWORD)
                .setting(Part.KAFKA, "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting(Part.KAFKA, "super.users", "User:ANONYMOUS")
                .setting(Part.POSTGRES, "ssl", "on")
                .file(Part.POSTGRES, "server.crt", certificates.certificatePem)
                .file(Part.POSTGRES, "server.key", certificates.keyPem)
                .file(
                        Part.POSTGRES,
                        "pg_hba.conf",
                        "host all postgres 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
    }

    private void grantInKafka() throws Exception {
        List<UserScramCredentialAlteration> users = Stream.of(
                        "agent", "reconciler", "sink", "viewer", "operator", "stranger")
                .<UserScramCredentialAlteration>map(user -> new UserScramCredentialUpsertion(
                        user, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), KAFKA_PASSWORD))
                .toList();
        try (Admin admin = admin()) {
            admin.alterUserScramCredentials(users).all().get();
            admin.createAcls(DocumentedRights.acls()).all().get();
        }
    }

    private void grantInPostgres() throws IOException, SQLException {
        try (Connection postgres = DriverManager.getConnection(endpoints().jdbcUrl(), Endpoints.POSTGRES_USER, "")) {
            postgres.createStatement().execute("CREATE DATABASE replica");
        }
        try (Connection replica = replica()) {
            replica.createStatement().execute("REVOKE ALL ON DATABASE replica FROM PUBLIC; DROP SCHEMA public");
            for (String statement : DocumentedRights.statements("sql", POSTGRES_PASSWORD)) {
                replica.createStatement().execute(statement);
            }
        }
    }

    private void grantInCassandra() throws IOException {
        // The node makes its first user a moment after it starts.
        superuser = await().atMost(Stack.TIMEOUT)
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .until(
                        () -> CqlSession.builder()
                                .addContactPoints(endpoints().cassandra())
                                .withLocalDatacenter(Endpoints.DATACENTER)
                                .withSslContext(certificates.context())
                                .withAuthCredentials("cassandra", "cassandra")
                                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Stack.TIMEOUT)
                                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                                        .build())
                                .build(),
                        session -> true);
        started.push(superuser);
        superuser.execute(
                "CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
        DocumentedRights.statements("cql", CASSANDRA_PASSWORD).forEach(superuser::execute);
    }

    /** A new map with the shared settings, for that Kafka user and the Cassandra role that goes with it. */
    Map<String, String> settings(String user) throws IOException {
        Map<String, String> settings = new HashMap<>();
        kafkaClient(user, KAFKA_PASSWORD).forEach((name, value) -> settings.put("kafka." + name, value));
        settings.putAll(registryClient(RegistryProxy.USER_INFO));
        settings.put("topic.prefix", Endpoints.TOPIC_PREFIX);
        settings.put("max.event.bytes", String.valueOf(MAX_EVENT_BYTES));
        settings.put(
                "cassandra.nodes", "127.0.0.1:" + endpoints().cassandra().get(0).getPort());
        settings.put("connect.url", endpoints().connect());
        settings.put(
                "cassandra.driver.config.file",
                driverFile(user.equals("agent") ? "tailrace" : "tailrace_viewer", CASSANDRA_PASSWORD, true));
        return settings;
    }

    Map<String, String> kafkaClient(String user, String password) {
        return Map.of(
                "bootstrap.servers",
                kafka,
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "SCRAM-SHA-512",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(user, password),
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                certificates.authorityPem.toString());
    }

    Map<String, String> registryClient(String userInfo) {
        return Map.of(
                "schema.registry.url",
                registry.url(),
                "schema.registry.ssl.truststore.type",
                "PEM",
                "schema.registry.ssl.truststore.location",
                certificates.authorityPem.toString(),
                "basic.auth.user.info",
                userInfo);
    }

    String driverFile(String role, String password, boolean knowsTheAuthority) throws IOException {
        String trust = "truststore-path = \"%s\", truststore-password = \"%s\""
                .formatted(certificates.trustStore, Certificates.PASSWORD);
        return Files.writeString(Files.createTempFile(scratch, "driver", ".conf"), """
                        datastax-java-driver.advanced {
                          auth-provider { class = PlainTextAuthProvider, username = %s, password = "%s" }
                          ssl-engine-factory {
                            class = DefaultSslEngineFactory
                            allow-dns-reverse-lookup-san = false
                            %s
                          }
                        }
                        """.formatted(
                                role, password, knowsTheAuthority ? trust : ""))
                .toString();
    }

    /** With no options. */
    String replicaUrl() {
        return endpoints().jdbcUrl().replaceFirst("/postgres$", "/replica");
    }

    /** As the superuser, for the caller to close. */
    Connection replica() throws SQLException {
        return DriverManager.getConnection(replicaUrl(), Endpoints.POSTGRES_USER, "");
    }

    /** As a superuser, for the caller to close. */
    Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", endpoints().kafka()));
    }

    CqlSession cassandra() {
        return superuser;
    }

    Sandbox sandbox() {
        return sandbox;
    }

    Endpoints endpoints() {
        return sandbox.endpoints();
    }

    void stop() throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }
}
