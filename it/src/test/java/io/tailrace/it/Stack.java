package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Node;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.CqlSource;
import io.tailrace.oracle.TablePair;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The one three-node sandbox that this module's tests share, run from the packaged distribution. It starts on first use
 * and ends with the JVM; its logs stay in {@code it/target/stack/logs}.
 *
 * <p>Give each test a keyspace of its own. A test that stops a process must restart it.
 */
public final class Stack {
    /** {@code -Dstack.nodes=1} starts sooner, for a test that needs no replicas. */
    public static final int NODES = Integer.getInteger("stack.nodes", 3);

    public static final int PARTITIONS = 4;
    /** {@code -Dstack.timeout=15} makes a test that is going to fail do so sooner. */
    static final Duration TIMEOUT = Duration.ofSeconds(Integer.getInteger("stack.timeout", 90));

    private static final Path DIR = Path.of("target/stack");

    private static Sandbox sandbox;
    private static SandboxOptions started;
    private static CqlSource source;
    private static String failedStart;

    private Stack() {}

    /** For its addresses, and to stop, kill and restart processes. */
    public static synchronized Sandbox sandbox() {
        if (failedStart != null) {
            throw new IllegalStateException("The shared sandbox did not start: " + failedStart);
        }
        if (sandbox == null) {
            try {
                start(
                        KeptSandbox.IS_WANTED,
                        options -> options.nodes(NODES)
                                .with(Part.CONSOLE)
                                // SinkIsolationIT's large rows would not fit in this.
                                .connectHeap(512)
                                .pluginPath(Path.of("target/plugins"))
                                .setting(Part.AGENT, "table.exclude.list", "selection[.]private")
                                .setting(Part.AGENT, "column.exclude.list", "(selection|softly)[.].*[.]secret.*"));
            } catch (RuntimeException e) {
                failedStart = e.getMessage();
                throw e;
            }
        }
        return sandbox;
    }

    /** Puts another sandbox in the shared one's place, until {@link #stop}. */
    public static synchronized void startInstead(UnaryOperator<SandboxOptions> options) {
        stop();
        start(false, options);
    }

    /** The same with one node, and Postgres as the only sink. */
    static void startLean(UnaryOperator<SandboxOptions> more) {
        startInstead(
                options -> more.apply(options.nodes(1).only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES)));
    }

    private static void start(boolean isKept, UnaryOperator<SandboxOptions> options) {
        started = options.apply(Sandbox.in(DIR).progress(System.out::println));
        if (isKept) {
            sandbox = KeptSandbox.start(DIR, started);
        } else {
            Sandbox.discard(DIR);
            sandbox = started.start();
        }
    }

    /** A change to them takes effect in each process when that is next started. */
    static SandboxOptions options() {
        return started;
    }

    /** Makes the next session a new one, which knows nothing of nodes that have gone. */
    static synchronized void disconnect() {
        if (source != null) {
            source.close();
            source = null;
        }
    }

    /** The driver's view of a node. */
    public static Node node(int number) {
        return source().session()
                .getMetadata()
                .findNode(endpoints().cassandra().get(number - 1))
                .orElseThrow();
    }

    static void restartNode(int number) {
        sandbox().restart("cassandra-" + number);
        SimpleStatement probe = SimpleStatement.newInstance("SELECT key FROM system.local");
        await().atMost(TIMEOUT)
                .ignoreExceptions()
                .until(() ->
                        source().session().execute(probe.setNode(node(number))).one() != null);
    }

    static void restartNodeWith(int number, String setting, String yaml) {
        sandbox().stop("cassandra-" + number);
        started.setting(Part.CASSANDRA, setting, yaml);
        restartNode(number);
    }

    static void deleteSubject(String subject) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(endpoints().registry() + "/subjects/" + subject))
                .DELETE()
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }

    public static Map<TopicPartition, Long> endOffsets(Admin admin, String topic)
            throws InterruptedException, ExecutionException {
        Map<TopicPartition, OffsetSpec> partitions = IntStream.range(0, PARTITIONS)
                .boxed()
                .collect(Collectors.toMap(i -> new TopicPartition(topic, i), i -> OffsetSpec.latest()));
        return admin.listOffsets(partitions).all().get().entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, end -> end.getValue().offset()));
    }

    /** Deletes all that is in a folder. */
    public static void empty(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    public static Endpoints endpoints() {
        return sandbox().endpoints();
    }

    /** A shared session at consistency ALL. Do not close it, and do not run USE on it. */
    public static synchronized CqlSource source() {
        if (source == null) {
            source = new CqlSource(endpoints());
        }
        return source;
    }

    /** A new connection, for the caller to close. */
    public static Connection postgres() throws SQLException {
        return DriverManager.getConnection(endpoints().jdbcUrl(), Endpoints.POSTGRES_USER, "");
    }

    /** The first column of a query's rows in Postgres. */
    static List<String> query(String sql) throws SQLException {
        try (Connection connection = postgres();
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    static void execute(String cql) {
        source().session().execute(cql);
    }

    static SchemaRegistry registry() {
        return new HttpSchemaRegistry(
                RegistrySettings.of(Map.of(RegistrySettings.URL, endpoints().registry())));
    }

    /** A new client, for the caller to close. */
    public static Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", endpoints().kafka()));
    }

    /** A new producer, for the caller to close. */
    public static KafkaProducer<byte[], byte[]> producer() {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", endpoints().kafka()), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Creates a keyspace with a replica on every node. */
    static void createKeyspace(String name) {
        createKeyspace(name, NODES);
    }

    public static void createKeyspace(String name, int replicas) {
        forgetEarlierRun(name);
        source().changeSchema("CREATE KEYSPACE " + name
                + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': " + replicas + "}");
    }

    static void forgetEarlierRun(String keyspace) {
        if (KeptSandbox.IS_WANTED) {
            source().changeSchema("DROP KEYSPACE IF EXISTS " + keyspace);
        }
    }

    /** See {@link Play}. */
    static void play(String name, String cql) {
        new Play(name, cql).run();
    }

    /** Asserts <b>Convergent</b>: every sink comes to equal SELECT for every captured table of the keyspace. */
    static List<TablePair> awaitEqual(String keyspace) {
        List<TablePair> tables = settle(keyspace, Set.of(keyspace));
        assertThat(Comparison.differences(tables))
                .as("how the sinks differ in %s", keyspace)
                .isEmpty();
        return tables;
    }

    static List<TablePair> settle(String where, Set<String> keyspaces) {
        sandbox().requireRunning();
        List<TablePair> tables = new Comparison(source(), endpoints(), table -> keyspaces.contains(table.keyspace()))
                .settle(Comparison.STEADY, TIMEOUT);
        sandbox().requireRunning();
        assertThat(tables).as("tables with cdc = true in %s", where).isNotEmpty();
        return tables;
    }

    /** Makes room for a test that starts a sandbox of its own. The next use starts this one afresh. */
    public static synchronized void stop() {
        disconnect();
        if (sandbox != null) {
            sandbox.close();
            sandbox = null;
        } else if (KeptSandbox.IS_WANTED) {
            Sandbox.discard(DIR);
        }
    }
}
