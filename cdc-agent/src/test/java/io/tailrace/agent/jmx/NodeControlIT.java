package io.tailrace.agent.jmx;

import static io.tailrace.agent.jmx.SecuredNode.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Node;
import io.tailrace.agent.Cql;
import io.tailrace.agent.sstable.Ranges;
import io.tailrace.agent.sstable.SnapshotReader;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.NodeTable;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.types.Password;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real nodes, each with half of the rows. The first asks for a login, and is used with the least privileges. */
@Tag("long")
class NodeControlIT {
    private static final TableName ROWS = new TableName("ks", "Rows");
    private static final List<ByteString> KEYS =
            IntStream.range(-20, 20).mapToObj(ByteString::ofInt).toList();

    @TempDir
    static Path dir;

    private static Sandbox sandbox;
    private static SecuredNode secured;
    private static TableDefinition rows;
    private static TableDefinition empty;
    private static UUID hostId;

    @BeforeAll
    static void start() throws Exception {
        sandbox =
                Sandbox.in(dir.resolve("sandbox")).only(Part.CASSANDRA).nodes(2).start();
        try (CqlSession cql = Cql.connect(sandbox);
                NodeSession node =
                        new NodeSession(sandbox.endpoints().cassandra().get(0), null)) {
            cql.execute("CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            cql.execute("CREATE KEYSPACE both WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}");
            cql.execute("CREATE TABLE ks.\"Rows\" (k int PRIMARY KEY, v int, w int)");
            cql.execute("CREATE TABLE ks.empty (k int PRIMARY KEY)");
            cql.execute("CREATE INDEX ON ks.\"Rows\" (v)");
            cql.execute("CREATE INDEX ON ks.\"Rows\" (w) USING 'sai'");
            KEYS.forEach(key -> cql.execute("INSERT INTO ks.\"Rows\" (k, v, w) VALUES (?, 1, 1)", key.buffer()));
            rows = definition(node, ROWS);
            empty = definition(node, new TableName("ks", "empty"));
            hostId = node.status().hostId();
        }
        secured = new SecuredNode(sandbox, dir);
        try (CqlSession cql = secured.asSuperuser()) {
            // The second node knows nothing of passwords.
            Node first = cql.getMetadata().getNodes().get(hostId);
            Stream.of(
                            "CREATE ROLE reader WITH LOGIN = true AND PASSWORD = '" + PASSWORD + "'",
                            "CREATE ROLE tailrace WITH LOGIN = true AND PASSWORD = '" + PASSWORD + "'",
                            "GRANT SELECT, EXECUTE ON MBEAN 'org.apache.cassandra.db:type=StorageService' TO tailrace",
                            "GRANT SELECT ON MBEAN 'org.apache.cassandra.net:type=StreamManager' TO tailrace",
                            "GRANT SELECT ON MBEAN 'java.lang:type=Runtime' TO tailrace",
                            "GRANT SELECT ON MBEANS 'org.apache.cassandra.metrics:type=Table,*' TO tailrace")
                    .forEach(statement ->
                            cql.execute(SimpleStatement.newInstance(statement).setNode(first)));
        }
        secured.openTlsPort();
    }

    private static TableDefinition definition(NodeSession node, TableName name) {
        return node.tables().stream()
                .map(NodeTable::definition)
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @AfterAll
    static void stop() {
        if (secured != null) {
            secured.close();
        }
        if (sandbox != null) {
            sandbox.close();
        }
    }

    private static JmxSettings login(String user, String password) {
        return new JmxSettings("127.0.0.1", sandbox.endpoints().jmxPort(1), user, new Password(password), null);
    }

    private static JmxSettings overTls(String host, String user, String password, SSLContext tls) {
        return new JmxSettings(host, secured.tlsPort, user, new Password(password), tls);
    }

    private static NodeControl first() throws IOException {
        return NodeControl.connect(login("tailrace", PASSWORD));
    }

    private static NodeControl second() throws IOException {
        return NodeControl.connect(
                new JmxSettings("127.0.0.1", sandbox.endpoints().jmxPort(2), null, null, null));
    }

    @Test
    void theDocumentedGrantsShowTheNodesStateAndItsFlushes() throws IOException {
        try (NodeControl node = first()) {
            assertThat(node.state(true))
                    .isEqualTo(new NodeState(false, false, hostId, Set.of(), node.dataDirectories()));
            assertThat(node.flushCount(ROWS).nodeStartedAt()).isBetween(1L, System.currentTimeMillis());
        }
    }

    @Test
    void eachNodeOwnsExactlyTheRowsThatCassandraGaveIt() throws IOException {
        List<ByteString> all = new ArrayList<>();
        try (NodeControl first = first();
                NodeControl second = second()) {
            assertThat(first.hostId()).isEqualTo(hostId).isNotEqualTo(second.hostId());
            for (NodeControl node : List.of(first, second)) {
                List<ByteString> stored = storedKeys(node, "owned");
                assertThat(KEYS.stream().filter(Ranges.keysIn(node.ownership("ks"))))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(stored);
                assertThat(KEYS).allMatch(Ranges.keysIn(node.ownership("both")));
                all.addAll(stored);
            }
        }
        assertThat(all).containsExactlyInAnyOrderElementsOf(KEYS);
    }

    private static List<ByteString> storedKeys(NodeControl node, String tag) throws IOException {
        node.takeSnapshot(ROWS, tag);
        List<ByteString> keys = new ArrayList<>();
        List<Path> files = node.dataFiles(ROWS, rows.id(), tag);
        SnapshotReader reader = SnapshotReader.open(files, rows, Ranges.everything("Murmur3Partitioner"), null);
        for (Change change = reader.next(); change != null; change = reader.next()) {
            keys.add(change.key().raw());
        }
        return keys;
    }

    @Test
    void clearsOneSnapshotAndNeverAll() throws IOException {
        try (NodeControl node = first()) {
            node.takeSnapshot(ROWS, "backup");
            node.takeSnapshot(ROWS, "ours");
            List<Path> files = node.dataFiles(ROWS, rows.id(), "ours");
            assertThat(node.snapshotTags()).contains("backup", "ours");
            assertThatThrownBy(() -> node.takeSnapshot(ROWS, "ours")).hasMessageContaining("already exists");
            for (String tag : List.of("", " ", ".", "..", "a/b")) {
                assertThatThrownBy(() -> node.clearSnapshot(tag)).isInstanceOf(IllegalArgumentException.class);
            }
            node.clearSnapshot("ours");
            node.clearSnapshot("ours");
            assertThat(node.snapshotTags()).contains("backup").doesNotContain("ours");
            assertThat(files).isNotEmpty().noneMatch(Files::exists);
        }
    }

    @Test
    void onlyAnEmptyTableLooksEmpty() throws IOException {
        try (NodeControl node = second()) {
            node.takeSnapshot(empty.name(), "some");
            assertThat(node.dataFiles(empty.name(), empty.id(), "some")).isEmpty();
            assertThatThrownBy(() -> node.dataFiles(ROWS, rows.id(), "some")).hasMessageContaining("manifest.json");

            node.takeSnapshot(ROWS, "some");
            assertThatThrownBy(() -> node.dataFiles(ROWS, empty.id(), "some")).hasMessageContaining("manifest.json");
            Path file = node.dataFiles(ROWS, rows.id(), "some").get(0);
            Path stranger = Files.copy(file, file.resolveSibling("nb-999-big-Data.db"));
            assertThatThrownBy(() -> node.dataFiles(ROWS, rows.id(), "some")).hasMessageContaining(stranger.toString());
            Files.delete(stranger);
            Files.delete(file);
            assertThatThrownBy(() -> node.dataFiles(ROWS, rows.id(), "some"))
                    .isInstanceOf(UnreadableSSTableException.class)
                    .hasMessageContaining(file.toString());
            Files.writeString(file.resolveSibling("manifest.json"), "");
            assertThatThrownBy(() -> node.dataFiles(ROWS, rows.id(), "some")).hasMessageContaining("no list of files");

            assertThatThrownBy(() -> node.takeSnapshot(new TableName("ks", "absent"), "some"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("absent");
            assertThatThrownBy(() -> node.ownership("absent"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("See the node's log");
        }
    }

    @Test
    void aBadLoginNamesTheSettings() {
        assertRefused(login("tailrace", PASSWORD + "!"), "cassandra.jmx.password");
        assertRefused(login(null, PASSWORD), "cassandra.jmx.username");
        assertRefused(login("reader", PASSWORD), "permissions");
    }

    @Test
    void worksOverTlsWithAClientCertificateAndAPasswordFile() throws Exception {
        try (NodeControl node = NodeControl.connect(overTls("127.0.0.1", "tailrace", PASSWORD, secured.tls(true)))) {
            assertThat(node.hostId()).isEqualTo(hostId);
            assertThat(storedKeys(node, "tls")).isNotEmpty();
        }
        assertRefused(overTls("127.0.0.1", "tailrace", PASSWORD + "!", secured.tls(true)), "cassandra.jmx.password");
        assertRefused(overTls("127.0.0.1", "reader", PASSWORD, secured.tls(true)), "permissions");
    }

    @Test
    void aTlsMismatchNamesTheSettings() throws Exception {
        String setting = "cassandra.jmx.ssl.enabled";
        assertRefused(overTls("127.0.0.1", "tailrace", PASSWORD, null), setting);
        assertRefused(overTls("127.0.0.1", "tailrace", PASSWORD, SSLContext.getDefault()), "trusts");
        assertRefused(overTls("127.0.0.1", "tailrace", PASSWORD, secured.tls(false)), "trusts");
        assertRefused(overTls("localhost", "tailrace", PASSWORD, secured.tls(true)), "certificate names");
        assertRefused(
                new JmxSettings("127.0.0.1", sandbox.endpoints().jmxPort(2), null, null, secured.tls(true)), setting);
    }

    private static void assertRefused(JmxSettings settings, String remedy) {
        assertThat(settings.toString()).doesNotContain(PASSWORD);
        assertThatThrownBy(() -> {
                    try (NodeControl node = NodeControl.connect(settings)) {
                        node.takeSnapshot(ROWS, "refused");
                    }
                })
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(settings.address(), remedy)
                .hasMessageNotContaining(PASSWORD);
    }
}
