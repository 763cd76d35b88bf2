package io.tailrace.agent.sstable;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import io.tailrace.agent.Cql;
import io.tailrace.agent.decode.CassandraJvm;
import io.tailrace.agent.decode.EveryWrite;
import io.tailrace.agent.jmx.JmxSettings;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.NodeSession;
import io.tailrace.cql.NodeTable;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.Attribute;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Snapshots that a real node wrote, with what Cassandra's own reader finds in them. The node runs once for each format
 * on the same data, so the later snapshots mix formats. They are made once for all tests.
 */
final class WrittenFiles implements AutoCloseable {
    static final OwnedRanges EVERYTHING = Ranges.everything("org.apache.cassandra.dht.Murmur3Partitioner");
    static final List<String> FORMATS = List.of("nb", "oa", "da");
    static final List<Map<String, String>> COMPRESSIONS = List.of(
            Map.of("class", "LZ4Compressor", "chunk_length_in_kb", "1"),
            Map.of("class", "SnappyCompressor", "chunk_length_in_kb", "4"),
            Map.of("class", "DeflateCompressor", "chunk_length_in_kb", "1"),
            Map.of("class", "ZstdCompressor", "chunk_length_in_kb", "2"),
            Map.of("class", "NoopCompressor", "chunk_length_in_kb", "1"),
            Map.of("enabled", "false"),
            Map.of("class", "LZ4Compressor", "chunk_length_in_kb", "1", "min_compress_ratio", "1.5"));

    record Snapshot(String tag, TableDefinition table, List<Path> files) {
        List<Change> read(OwnedRanges owned, String resume) throws IOException {
            List<Change> changes = new ArrayList<>();
            SnapshotReader reader = SnapshotReader.open(files, table, owned, resume);
            for (Change change = reader.next(); change != null; change = reader.next()) {
                changes.add(change);
            }
            return changes;
        }

        List<Change> read() throws IOException {
            return read(EVERYTHING, null);
        }

        Snapshot of(List<Path> others) {
            return new Snapshot(tag, table, others);
        }

        @Override
        public String toString() {
            return table.name().table() + "-" + tag;
        }
    }

    /** Tagged with the last format written, or "compacted", or for one file of the table mixed with its name. */
    final List<Snapshot> snapshots = new ArrayList<>();

    /** The definitions before the first ALTER. */
    final Map<String, TableDefinition> early = new HashMap<>();

    private final Path dir = Files.createTempDirectory("tailrace-sstables");
    private final RandomWrites random = new RandomWrites();
    private final Map<String, List<Path>> sizeTests = new HashMap<>();

    WrittenFiles() throws Exception {
        try {
            for (String format : FORMATS) {
                write(format);
            }
            askOracle();
        } catch (Exception | AssertionError e) {
            close();
            throw e;
        }
    }

    Snapshot snapshot(String table, String tag) {
        return snapshots.stream()
                .filter(each -> each.toString().equals(table + "-" + tag))
                .findFirst()
                .orElseThrow();
    }

    List<String> facts(Snapshot snapshot) throws IOException {
        return Files.readAllLines(dir.resolve(snapshot + ".facts"));
    }

    /** Lines of a partitioner, a key and its token, in the ring's order. */
    List<String> tokens() throws IOException {
        return Files.readAllLines(dir.resolve("tokens"));
    }

    /** Of a table (k int, c int, v text): "broad" has a partition of 100 MB, "heavy" a row of 6 MB, "slim" 20 small rows. */
    List<Path> filesOf(String table) {
        return sizeTests.get(table);
    }

    @SuppressWarnings("BanJNDI") // The peer is our own child process, on loopback.
    private void write(String format) throws Exception {
        Path node = dir.resolve("cassandra-1");
        try (Sandbox sandbox = Sandbox.in(dir)
                        .only(Part.CASSANDRA)
                        .setting(
                                Part.CASSANDRA,
                                "storage_compatibility_mode",
                                format.equals("nb") ? "CASSANDRA_4" : "NONE")
                        .setting(
                                Part.CASSANDRA,
                                "sstable",
                                format.equals("da") ? "{selected_format: bti}" : "{selected_format: big}")
                        .setting(
                                Part.CASSANDRA, "uuid_sstable_identifiers_enabled", String.valueOf(format.equals("da")))
                        .setting(Part.CASSANDRA, "flush_compression", "table")
                        .setting(Part.CASSANDRA, "data_file_directories", "['%1$s/data', '%1$s/more']".formatted(node))
                        .start();
                CqlSession cql = Cql.connect(sandbox);
                NodeSession schema =
                        new NodeSession(sandbox.endpoints().cassandra().get(0), null);
                NodeControl control = NodeControl.connect(
                        new JmxSettings("127.0.0.1", sandbox.endpoints().jmxPort(1), null, null, null));
                JMXConnector jmx =
                        JMXConnectorFactory.connect(new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:"
                                + sandbox.endpoints().jmxPort(1) + "/jmxrmi"))) {
            MBeanServerConnection beans = jmx.getMBeanServerConnection();
            if (format.equals("nb")) {
                create(cql, schema, beans);
            } else {
                cql.execute("USE ks");
                EveryWrite.statements(true).stream()
                        .filter(statement -> !statement.matches("(CREATE|ALTER) .*|.*\\b(gone|old)\\b.*"))
                        .forEach(cql::execute);
            }
            for (Map<String, String> compression : COMPRESSIONS) {
                beans.setAttribute(
                        new ObjectName("org.apache.cassandra.db:type=Tables,keyspace=ks,table=mixed"),
                        new Attribute("CompressionParameters", new HashMap<>(compression)));
                random.write(cql);
                onKeyspace(beans, "forceKeyspaceFlush");
            }
            snapshot(schema, control, format);
            if (format.equals("da")) {
                beans.invoke(
                        storage(), "forceKeyspaceCompaction", new Object[] {false, "ks", new String[0]}, new String[] {
                            "boolean", String.class.getName(), String[].class.getName()
                        });
                snapshot(schema, control, "compacted");
                writeLarge(cql, schema, control);
            }
            // What is flushed need not be replayed, and the oracle reads the schema from disk.
            beans.invoke(storage(), "drain", null, null);
        }
    }

    private void create(CqlSession cql, NodeSession schema, MBeanServerConnection beans) throws Exception {
        List<String> statements = new ArrayList<>(EveryWrite.statements(false));
        statements.addAll(RandomWrites.TABLES);
        for (String statement : statements) {
            if (statement.startsWith("ALTER")) {
                schema.tables().stream()
                        .filter(NodeTable::cdc)
                        .forEach(table ->
                                early.putIfAbsent(table.definition().name().table(), table.definition()));
                onKeyspace(beans, "forceKeyspaceFlush");
            }
            cql.execute(statement.replace(
                    "WITH cdc = true",
                    "WITH cdc = true AND compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}"));
        }
    }

    private void snapshot(NodeSession schema, NodeControl control, String tag) throws IOException {
        for (NodeTable each : schema.tables()) {
            if (each.cdc()) {
                snapshots.add(new Snapshot(tag, each.definition(), take(control, each.definition(), tag)));
            }
        }
    }

    private static List<Path> take(NodeControl control, TableDefinition table, String tag) throws IOException {
        control.takeSnapshot(table.name(), tag);
        return control.dataFiles(table.name(), table.id(), tag);
    }

    private void writeLarge(CqlSession cql, NodeSession schema, NodeControl control) throws IOException {
        List<String> names = List.of("broad", "heavy", "slim");
        names.forEach(name -> cql.execute("CREATE TABLE " + name + " (k int, c int, v text, PRIMARY KEY (k, c))"));
        for (int c = 0; c < 200; c++) {
            cql.execute("INSERT INTO broad (k, c, v) VALUES (1, ?, ?)", c, "x".repeat(500_000));
        }
        for (int c = 0; c < 20; c++) {
            cql.execute("INSERT INTO slim (k, c, v) VALUES (1, ?, ?)", c, "x".repeat(200));
        }
        cql.execute("INSERT INTO heavy (k, c, v) VALUES (1, 1, ?)", "x".repeat(6_000_000));
        for (NodeTable each : schema.tables()) {
            if (names.contains(each.definition().name().table())) {
                sizeTests.put(each.definition().name().table(), take(control, each.definition(), "large"));
            }
        }
    }

    private static void onKeyspace(MBeanServerConnection beans, String operation) throws Exception {
        beans.invoke(storage(), operation, new Object[] {"ks", new String[0]}, new String[] {
            String.class.getName(), String[].class.getName()
        });
    }

    private static ObjectName storage() throws Exception {
        return new ObjectName("org.apache.cassandra.db:type=StorageService");
    }

    private void askOracle() throws Exception {
        Snapshot mixed = snapshot("mixed", "da");
        mixed.files()
                .forEach(file ->
                        snapshots.add(new Snapshot(file.getFileName().toString(), mixed.table(), List.of(file))));
        Path jobs = Files.write(
                dir.resolve("jobs"),
                snapshots.stream()
                        .map(each -> dir.resolve(each + ".facts") + "\t"
                                + each.table().name().table() + "\t"
                                + each.files().stream().map(Path::toString).collect(joining("\t")))
                        .toList());
        CassandraJvm.runOracle(
                dir.resolve("cassandra-1"),
                dir,
                "sstables",
                jobs.toString(),
                dir.resolve("tokens").toString());
    }

    @Override
    public void close() {
        Sandbox.discard(dir);
    }

    /** Hands the files to a test's constructor, and removes them after the last test. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == WrittenFiles.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(WrittenFiles.class);
        }
    }
}
