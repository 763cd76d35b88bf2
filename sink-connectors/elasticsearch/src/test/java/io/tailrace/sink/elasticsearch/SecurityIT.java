package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.Server.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.Reply;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.RetriableException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Elasticsearch with its own security: TLS with client certificates, users and roles. */
class SecurityIT {
    private static final String PASSWORD = "secret-pässword";
    private static final String STORE_PASSWORD = "store-secret";

    @TempDir
    static Path files;

    private static Sandbox sandbox;

    @BeforeAll
    static void start() throws Exception {
        Path store = files.resolve("both.p12");
        String options =
                "-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass " + STORE_PASSWORD;
        List<String> command = new ArrayList<>(
                List.of(System.getProperty("java.home") + "/bin/keytool", "-keystore", store.toString()));
        command.addAll(List.of(options.split(" ", -1)));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
        String certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
        Files.writeString(files.resolve("trusted.pem"), certificate);

        sandbox = Sandbox.temporary()
                .only(Part.ELASTICSEARCH)
                .file(Part.ELASTICSEARCH, "node.crt", certificate)
                .file(
                        Part.ELASTICSEARCH,
                        "node.key",
                        pem(
                                "PRIVATE KEY",
                                keys.getKey("a", STORE_PASSWORD.toCharArray()).getEncoded()))
                .file(Part.ELASTICSEARCH, "users", "admin:%1$s\nsink:%1$s\nblind:%1$s\n".formatted(PASSWORD))
                .file(Part.ELASTICSEARCH, "users_roles", "superuser:admin\nwriter:sink\nwriteonly:blind\n")
                .file(
                        Part.ELASTICSEARCH,
                        "roles.yml",
                        "writer: {indices: [{names: ['granted.*', tailrace-state], privileges: [read, write, manage]}]}\n"
                                + "writeonly: {indices: [{names: ['granted.*'], privileges: [write, manage]}]}")
                .setting(Part.ELASTICSEARCH, "xpack.security.enabled", "true")
                .setting(
                        Part.ELASTICSEARCH,
                        "xpack.security.http.ssl",
                        "{enabled: true, key: node.key, certificate: node.crt,"
                                + " certificate_authorities: [node.crt], client_authentication: required}")
                .start();
    }

    @AfterAll
    static void stop() {
        sandbox.close();
    }

    @Test
    void aUserWithTheDocumentedPrivilegesWrites() {
        assertThat(ValidationTest.problems(user("sink"))).isEmpty();

        write(user("sink"), "granted");

        Reply document = new ElasticsearchClient(new ElasticsearchSettings(user("admin")))
                .send("GET", "/granted.t/_doc/1", null);
        assertThat(document.body().path("_source")).isEqualTo(json("{'id': 1}"));
    }

    @Test
    void aUserWhoMayNotKeepPositionsIsToldWhatToGrant() {
        assertThat(ValidationTest.problems(user("blind")))
                .singleElement()
                .asString()
                .contains("tailrace-state", "read, write and manage");
    }

    @Test
    void aWrongLoginIsRefusedByValidationAndIsAnOutageForATask() {
        for (Map<String, String> settings : List.of(tls(), user("nobody"), tls("connection.api.key", "YTpi"))) {
            assertThat(ValidationTest.problems(settings))
                    .singleElement()
                    .asString()
                    .contains("refuses the login");
            try (Sink sink = new Sink(new ElasticsearchSinkTask(), settings, true)) {
                assertThatThrownBy(() -> sink.put(
                                new Events("granted", "t").key("id", "int").upsert(1, 1)))
                        .isInstanceOf(RetriableException.class)
                        .hasMessageContainingAll("refuses the login", "connection.password")
                        .hasMessageNotContaining("secret");
            }
        }
    }

    @Test
    void aMissingPrivilegeHoldsUpItsTableAndRejectsNoRow() {
        try (Sink sink = new Sink(new ElasticsearchSinkTask(), user("sink"), true)) {
            sink.put(new Events("other", "t").key("id", "int").upsert(1, 1));

            assertThat(sink.note().blocked()).contains("other.t", "read, write and manage");
            assertThat(sink.rejected).isEmpty();
        }
    }

    @Test
    void theDocumentedPrivilegesServeToReplaceAnIndex() {
        Events before = new Events("granted", "retyped").key("id", "int").column("v", "inet");
        Events after = new Events("granted", "retyped").key("id", "int").column("v", Cql.type("boolean"), 2);
        try (Sink sink = new Sink(new ElasticsearchSinkTask(), user("sink"), true)) {
            sink.deliver(List.of(before.upsert(1, 1, "192.0.2.1")));
            sink.deliver(List.of(after.upsert(2, 2, true)));
            assertThat(sink.rejected).isEmpty();
        }

        ElasticsearchClient reader = new ElasticsearchClient(new ElasticsearchSettings(user("sink")));
        assertThat(reader.send("GET", "/granted.retyped/_doc/2", null).body().path("_source"))
                .isEqualTo(json("{'id': 2, 'v': true}"));
    }

    @Test
    void theServerMustBeTrustedAndHaveItsNameAndTheClientItsCertificate() {
        Map<String, String> untrusting = user("sink");
        untrusting.keySet().removeIf(name -> name.contains("truststore"));
        Map<String, String> misnamed = user("sink");
        misnamed.compute("connection.url", (name, url) -> url.replace("127.0.0.1", "localhost"));
        Map<String, String> anonymous = user("sink");
        anonymous.keySet().removeIf(name -> name.contains("keystore"));

        assertThat(ValidationTest.problems(untrusting))
                .singleElement()
                .asString()
                .contains("not from a trusted authority");
        assertThat(ValidationTest.problems(misnamed)).singleElement().asString().contains("does not name that host");
        assertThat(ValidationTest.problems(anonymous))
                .singleElement()
                .asString()
                .contains("Cannot reach");
    }

    private static void write(Map<String, String> settings, String keyspace) {
        Events events = new Events(keyspace, "t").key("id", "int");
        try (Sink sink = new Sink(new ElasticsearchSinkTask(), settings, true)) {
            sink.deliver(List.of(events.upsert(1, 1), events.tombstone(1, 2)));
            assertThat(sink.rejected).isEmpty();
        }
    }

    private static Map<String, String> user(String name) {
        Map<String, String> settings = tls("connection.username", name);
        settings.put("connection.password", PASSWORD);
        return settings;
    }

    private static Map<String, String> tls(String name, String value) {
        Map<String, String> settings = tls();
        settings.put(name, value);
        return settings;
    }

    private static Map<String, String> tls() {
        return new HashMap<>(Map.of(
                "connection.url",
                sandbox.endpoints().elasticsearch().replace("http:", "https:"),
                "elastic.https.ssl.truststore.type",
                "PEM",
                "elastic.https.ssl.truststore.location",
                files.resolve("trusted.pem").toString(),
                "elastic.https.ssl.keystore.type",
                "PKCS12",
                "elastic.https.ssl.keystore.location",
                files.resolve("both.p12").toString(),
                "elastic.https.ssl.keystore.password",
                STORE_PASSWORD));
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(content));
    }
}
