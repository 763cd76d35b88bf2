package io.tailrace.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.commitlog.CommitLogTailer;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.decode.EveryWrite;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.jmx.JmxSettings;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** With {@code -Dsample=RELEASE}, runs the agent on a real node and keeps all that it stores as a {@link Sample}. */
@EnabledIfSystemProperty(named = "sample", matches = ".+")
class SampleWriterIT extends RealStack {
    private static final int MAX_EVENT_BYTES = 8192;

    private final Map<String, byte[]> files = new TreeMap<>();

    @Test
    void writeSample() throws IOException {
        EveryWrite.statements(false).stream()
                .filter(statement -> statement.length() < MAX_EVENT_BYTES && !statement.matches(".* (wide|deep) .*"))
                .forEach(session::execute);
        session.execute("INSERT INTO middle (k, v) VALUES (1, '" + "x".repeat(MAX_EVENT_BYTES) + "')");
        pipeline.start("max.event.bytes=" + MAX_EVENT_BYTES);
        pipeline.catchUp();
        pipeline.close();

        Layouts layouts = Sample.layoutsIn(pipeline.state);
        for (String name : List.of("offsets", "schema", "generations", "segments")) {
            files.put("state/" + name + ".json", Files.readAllBytes(pipeline.state.resolve(name + ".json")));
        }
        List<String> topics = new ArrayList<>(List.of("-control", "-parked"));
        for (TableLayout table : layouts.captured()) {
            topics.add("." + table.definition().name());
            keepSSTable(table.definition());
        }
        List<Sample.Stored> records = new ArrayList<>();
        topics.forEach(topic -> keepRecords(topic, records));
        Map<Integer, String> schemas = new TreeMap<>();
        records.stream()
                .filter(record -> record.topic().startsWith("."))
                .flatMap(record -> List.of(record.key(), record.value()).stream())
                .map(WireFormat::schemaId)
                .distinct()
                .forEach(id -> schemas.put(
                        id, pipeline.settings().registry().schema(id).toString()));
        files.put("index.json", Sample.JSON.writeValueAsBytes(new Sample.Index(mutations(layouts), records, schemas)));

        assertThat(records).extracting(Sample.Stored::topic).containsAll(topics);
        Path folder = Files.createDirectories(Path.of("src/test/resources/samples"));
        try (ZipOutputStream zip =
                new ZipOutputStream(Files.newOutputStream(folder.resolve(System.getProperty("sample") + ".zip")))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue());
            }
        }
    }

    private void keepRecords(String topic, List<Sample.Stored> records) {
        pipeline.records(pipeline.prefix + topic).stream()
                .filter(record -> !topic.equals("-control") || record.partition() == 0)
                .forEach(record -> {
                    Map<String, byte[]> headers = new TreeMap<>();
                    record.headers().forEach(header -> headers.put(header.key(), header.value()));
                    records.add(new Sample.Stored(topic, record.key(), record.value(), headers));
                });
    }

    /** Uncompressed, so that a fuzzer's changes reach the decoder. */
    private void keepSSTable(TableDefinition table) throws IOException {
        session.execute("ALTER TABLE " + table.name() + " WITH compression = {'enabled': false}");
        JmxSettings jmx = new JmxSettings("127.0.0.1", SANDBOX.endpoints().jmxPort(1), null, null, null);
        try (NodeControl node = NodeControl.connect(jmx)) {
            String tag = table.name().table();
            node.takeSnapshot(table.name(), tag);
            List<Path> data = node.dataFiles(table.name(), table.id(), tag);
            for (String component : List.of("Data.db", "Statistics.db")) {
                Path file = Path.of(data.get(data.size() - 1).toString().replace("Data.db", component));
                if (Files.exists(Path.of(file.toString().replace(component, "CRC.db")))) {
                    files.put("sstables/" + tag + "/nb-1-big-" + component, Files.readAllBytes(file));
                }
            }
        }
    }

    private List<byte[]> mutations(Layouts layouts) throws IOException {
        SegmentFolders folders =
                new SegmentFolders(SANDBOX.dir().resolve("cassandra-1/cdc_raw"), pipeline.state.resolve("spool"));
        Recorder log = new Recorder();
        try (CommitLogTailer tailer = new CommitLogTailer(
                folders, Map.of(), new TailOptions(true, Duration.ZERO, 1 << 20), InstantSource.system())) {
            Pipeline.SOON.until(() -> !tailer.poll(log).more());
        }
        return log.mutations.stream()
                .filter(body -> {
                    List<Change> changes = new ArrayList<>();
                    MutationDecoder.decode(ByteBuffer.wrap(body), layouts, (table, change) -> changes.add(change));
                    return !changes.isEmpty();
                })
                .toList();
    }
}
