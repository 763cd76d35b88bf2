package io.tailrace.sink.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * A sink carries on in a target that a release has filled, with the table {@code released.t}. A sample is never written
 * again: {@code -Dsample=RELEASE} adds one.
 */
public abstract class ReleasedFormContract {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path SAMPLES = Path.of("src/test/resources/samples");
    private static final long VERSION = 1_800_000_000_000_000L;
    /** Key parts with something to escape, something to format, and nothing. */
    private static final List<List<?>> KEYS = List.of(
            List.of("plain", Cql.timestamp("2024-02-29T12:34:56.789Z"), new byte[] {1}),
            List.of("a:b/c %{é}\\", Cql.timestamp("1969-12-31T23:59:59Z"), new byte[] {0, -1}),
            Arrays.asList("static only", null, null));

    private static final List<?> DELETED = List.of("deleted", Cql.timestamp("2000-01-01T00:00:00Z"), new byte[0]);

    protected abstract SinkTask newTask();

    protected abstract Map<String, String> settings();

    /** All that the target holds for the table, read without the sink's code. */
    protected abstract String dump() throws Exception;

    /** Removes what the target holds for the table. */
    protected abstract void clear() throws Exception;

    protected abstract void restore(String dump) throws Exception;

    /** The rows as JSON objects. */
    protected abstract List<String> read() throws Exception;

    /** One more than the sink's. */
    protected int newerFormat() {
        return 2;
    }

    /** Leaves the mark of a release with the {@link #newerFormat}. */
    protected abstract void markAsNewer() throws Exception;

    /** False where the server remembers deletes in a place that no dump reaches. */
    protected boolean dumpsDeletes() {
        return true;
    }

    @Test
    @EnabledIfSystemProperty(named = "sample", matches = ".+")
    void writeSample() throws Exception {
        clear();
        KEYS.forEach(key -> put(row(table(), VERSION, key, "released")));
        put(row(table(), VERSION - 2, DELETED, "released"));
        put(table().delete(VERSION, DELETED.toArray()));
        Path file = Files.createDirectories(SAMPLES).resolve(System.getProperty("sample") + ".txt");
        // The same sample serves every server of a kind.
        if (!Files.exists(file)) {
            Files.writeString(file, dump(), StandardOpenOption.CREATE_NEW);
        }
    }

    @Test
    @DisabledIfSystemProperty(named = "sample", matches = ".+")
    void theReleasedRowsKeepTheirKeysAndVersionsAndTakeChanges() throws Exception {
        restoreFirstRelease();
        List<String> released = read();
        assertThat(column("note")).containsExactly("released", "released", "released");

        KEYS.forEach(key -> put(row(table(), VERSION - 1, key, "stale")));
        if (dumpsDeletes()) {
            put(row(table(), VERSION - 1, DELETED, "stale"));
        }
        assertThat(read()).containsExactlyInAnyOrderElementsOf(released);

        KEYS.forEach(key -> put(row(table(), VERSION + 1, key, "released")));
        assertThat(rows(read())).as("the rows, written anew").containsExactlyInAnyOrderElementsOf(rows(released));

        Events wider = table().column("added", Cql.type("int"), 2);
        put(row(wider, VERSION + 2, KEYS.get(1), "changed", 7));
        put(wider.tombstone(VERSION + 2, KEYS.get(2).toArray()));
        assertThat(column("note")).containsExactlyInAnyOrder("released", "changed");
        assertThat(column("added")).contains("7");
    }

    @Test
    @DisabledIfSystemProperty(named = "sample", matches = ".+")
    void aNewerFormatIsRefusedByName() throws Exception {
        restoreFirstRelease();
        markAsNewer();

        String refusal;
        try (Sink sink = new Sink(newTask(), settings(), false)) {
            sink.put(row(table(), VERSION + 1, KEYS.get(0), "changed"));
            refusal = sink.note().blocked();
        } catch (ConnectException failsTheTask) {
            refusal = failsTheTask.getMessage();
        }
        assertThat(refusal).contains("has format " + newerFormat(), "Upgrade the sink");
        assertThat(column("note")).containsOnly("released");
    }

    private void restoreFirstRelease() throws Exception {
        clear();
        restore(Files.readString(SAMPLES.resolve("0.1.0.txt")));
    }

    private static Events table() {
        return new Events("released", "t")
                .key("name", "text")
                .key("at", "timestamp")
                .key("bytes", "blob")
                .column("note", "text")
                .column("price", "decimal")
                .column("wait", "duration")
                .column("steps", Cql.list(Cql.type("int")), 1)
                .column("scores", Cql.map(Cql.type("text"), Cql.type("double")), 1)
                .column("home", Cql.udt(Cql.type("inet"), Cql.type("date")), 1);
    }

    private static SinkRecord row(Events table, long version, List<?> key, String note, Object... more) {
        List<Object> values = new ArrayList<>(key);
        values.addAll(List.of(
                note,
                new BigDecimal("19.90"),
                List.of(1, 2, 3000L),
                List.of(3, 1),
                Map.of("x", 0.5),
                List.of("192.0.2.1", Cql.date("2024-02-29"))));
        values.addAll(List.of(more));
        return table.upsert(version, values.toArray());
    }

    private void put(SinkRecord record) {
        Map<String, String> settings = new HashMap<>(settings());
        settings.put(
                "delete.retention.ms", Long.toString(Duration.ofDays(36_500).toMillis()));
        try (Sink sink = new Sink(newTask(), settings, false)) {
            sink.put(record);
        }
    }

    private List<String> column(String name) throws Exception {
        return rows(read()).stream().map(row -> row.path(name).asText()).toList();
    }

    private static List<JsonNode> rows(List<String> texts) throws Exception {
        List<JsonNode> rows = new ArrayList<>();
        for (String text : texts) {
            rows.add(JSON.readTree(text));
        }
        return rows;
    }
}
