package io.tailrace.agent;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.tables.SchemaHistory;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.events.ChangeWriter;
import io.tailrace.registry.SchemaRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.avro.Schema;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** What a released agent stored and published, with the node's own bytes behind it. {@link SampleWriterIT} makes one. */
final class Sample implements SchemaRegistry {
    static final ObjectMapper JSON = new ObjectMapper();

    /** They change no byte of an event. */
    private static final String LATER_PARAMETERS = ",\"cql[.]table_id\":\"[^\"]*\"";

    /** The file {@code index.json}. */
    record Index(List<byte[]> mutations, List<Stored> records, Map<Integer, String> schemas) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Stored(String topic, byte[] key, byte[] value, Map<String, byte[]> headers) {
        Headers kafkaHeaders() {
            return new RecordHeaders(headers.entrySet().stream()
                    .<Header>map(header -> new RecordHeader(header.getKey(), header.getValue()))
                    .toList());
        }
    }

    final Path state;
    final Path sstables;
    final Index index;

    /** Unpacks it into an empty folder. */
    Sample(String release, Path folder) {
        try (ZipInputStream zip =
                new ZipInputStream(Sample.class.getResourceAsStream("/samples/" + release + ".zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
            state = folder.resolve("state");
            sstables = folder.resolve("sstables");
            index = JSON.readValue(folder.resolve("index.json").toFile(), Index.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Layouts layouts() {
        return layoutsIn(state);
    }

    static Layouts layoutsIn(Path state) {
        return new Layouts(new SchemaHistory(state)
                .tables().stream()
                        .map(known -> new TableLayout(known.definition(), known.cdc()))
                        .toList());
    }

    /** A writer such as the agent had. */
    ChangeWriter writer(TableDefinition table) {
        String prefix = schema(index.schemas().keySet().iterator().next())
                .getNamespace()
                .split("[.]", 2)[0];
        return new ChangeWriter(this, prefix, prefix + "." + table.name(), table);
    }

    /** The records of the topics whose names go on like this after the prefix. */
    List<Stored> records(String start) {
        return index.records().stream()
                .filter(record -> record.topic().startsWith(start))
                .toList();
    }

    @Override
    public Schema schema(int id) {
        if (!index.schemas().containsKey(id)) {
            throw new IllegalArgumentException("no such schema");
        }
        return new Schema.Parser().parse(index.schemas().get(id));
    }

    /** Gives the id of the same schema, so that an event which is written again can be compared. */
    @Override
    public int register(String subject, Schema schema) {
        Schema asReleased = new Schema.Parser().parse(schema.toString().replaceAll(LATER_PARAMETERS, ""));
        return index.schemas().keySet().stream()
                .filter(id -> schema(id).equals(asReleased))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The schema of " + subject + " has changed"));
    }

    @Override
    public List<Integer> versions(String subject) {
        return List.of();
    }
}
