package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.oracle.CqlSource;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.http.HttpCaller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent, the reconciler, a sink and the commands, with a real registry that takes only an issuer's tokens. */
@Order(2)
@Tag("long")
class RegistryOAuthIT {
    private static final Path DIR = Path.of("target/oauth");

    @TempDir
    Path scratch;

    @Test
    void everyClientLogsInAndReplacesATokenThatTheRegistryRefuses() throws Exception {
        Stack.stop();
        Sandbox.discard(DIR);
        try (TokenIssuer issuer = new TokenIssuer();
                Sandbox servers = servers(issuer).start();
                Sandbox pipeline = pipeline(issuer).start();
                CqlSource source = new CqlSource(servers.endpoints())) {
            Endpoints endpoints = servers.endpoints();
            assertThat(registryStatus(endpoints, null)).isEqualTo(401);
            Path file = Files.writeString(scratch.resolve("pipeline.yaml"), """
                    sinks:
                      replica:
                        type: postgres
                        url: %s
                        settings: {consumer.override.metadata.max.age.ms: 1000}
                    """.formatted(endpoints.postgres()));
            Path settings = pipeline.settingsFile();
            Run.tailrace(scratch, "apply", "--config", settings, file).assertStatus(0);
            source.session()
                    .execute(
                            "CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            assertANewTableArrives(source, endpoints, "shop.first");

            String last = "Bearer " + issuer.issued.get(issuer.issued.size() - 1);
            await().atMost(Stack.TIMEOUT).until(() -> registryStatus(endpoints, last) == 401);
            assertANewTableArrives(source, endpoints, "shop.second");

            Run.tailrace(scratch, "verify", "--config", settings).assertStatus(0);
            Path wrong = Files.writeString(
                    scratch.resolve("wrong.properties"),
                    Files.readString(settings).replace(TokenIssuer.SECRET, "hush-wrong"));
            Run.Result doctor = Run.tailrace(scratch, "doctor", "--config", wrong);
            assertThat(doctor.out() + doctor.err()).contains("invalid_client").doesNotContain("hush");
            for (String name : List.of("agent-1", "reconciler", "connect")) {
                assertThat(Files.readString(pipeline.log(name)))
                        .doesNotContain(TokenIssuer.SECRET, "denied access")
                        .doesNotContain(issuer.issued);
            }
        }
    }

    private static void assertANewTableArrives(CqlSource source, Endpoints endpoints, String table) throws Exception {
        source.changeSchema("CREATE TABLE " + table + " (id int PRIMARY KEY) WITH cdc = true");
        source.session().execute("INSERT INTO " + table + " (id) VALUES (1)");
        try (Connection postgres = DriverManager.getConnection(endpoints.jdbcUrl(), Endpoints.POSTGRES_USER, "")) {
            await().atMost(Stack.TIMEOUT)
                    .ignoreExceptions()
                    .until(() -> postgres.createStatement()
                            .executeQuery("TABLE " + table)
                            .next());
        }
    }

    private static int registryStatus(Endpoints endpoints, String authorization) throws IOException {
        return new HttpCaller(null, Duration.ofSeconds(30), 10_000)
                .get(endpoints.registry() + "/schemas/types", authorization)
                .status();
    }

    /** The list of subjects stays open, since the sandbox asks for it to see that the registry is up. */
    private static SandboxOptions servers(TokenIssuer issuer) {
        return Sandbox.in(DIR)
                .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES)
                .setting(Part.REGISTRY, "quarkus.oidc.tenant-enabled", "true")
                .setting(Part.REGISTRY, "quarkus.oidc.auth-server-url", issuer.url())
                .setting(Part.REGISTRY, "quarkus.http.auth.permission.all.paths", "/*")
                .setting(Part.REGISTRY, "quarkus.http.auth.permission.all.policy", "authenticated")
                .setting(Part.REGISTRY, "quarkus.http.auth.permission.ready.paths", "/apis/ccompat/v7/subjects")
                .setting(Part.REGISTRY, "quarkus.http.auth.permission.ready.policy", "permit")
                .setting(Part.REGISTRY, "apicurio.auth.anonymous-read-access.enabled", "true");
    }

    /** Without Postgres among its parts, it registers no sink of its own. */
    private static SandboxOptions pipeline(TokenIssuer issuer) {
        return Sandbox.in(DIR)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT)
                .pipelineSetting("bearer.auth.credentials.source", "OAUTHBEARER")
                .pipelineSetting("bearer.auth.issuer.endpoint.url", issuer.url() + "/token")
                .pipelineSetting("bearer.auth.client.id", TokenIssuer.CLIENT)
                .pipelineSetting("bearer.auth.client.secret", TokenIssuer.SECRET)
                .pipelineSetting("bearer.auth.scope", TokenIssuer.SCOPE);
    }
}
