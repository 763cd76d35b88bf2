package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sandbox.layout.Endpoints;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfEnvironmentVariable(
        named = "TAILRACE_PYTHON",
        matches = ".+",
        disabledReason = "Set TAILRACE_PYTHON to a Python that has it/requirements.txt")
class PythonClientIT {
    @TempDir
    Path scratch;

    @Test
    @Tag("long")
    void confluentKafkaReadsKeysAndValuesOfBothTopics() throws Exception {
        Stack.play("python", """
                CREATE KEYSPACE python WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
                CREATE TYPE python.place (city text);
                CREATE TABLE python.pages (page text, day int, visits int, seen timestamp, price decimal, owner uuid,
                  tags set<text>, ranks map<int, text>, home place, PRIMARY KEY (page, day)) WITH cdc = true;
                INSERT INTO python.pages (page, day, visits, seen, price, owner, tags, ranks, home)
                  VALUES ('/a', 1, 7, '2024-02-29 12:00:00+0000', 1.5, uuid(), {'x'}, {1: 'top'}, {city: 'Oslo'});
                -- check
                DELETE FROM python.pages WHERE page = '/a' AND day = 1;
                """);

        List<JsonNode> changes = read("cdc.python.pages", 2 * Stack.NODES);
        List<JsonNode> rows = read("cdc-rows.python.pages", 3);

        assertThat(changes)
                .extracting(change -> change.at("/key/page").asText())
                .containsOnly("/a");
        assertThat(changes)
                .extracting(change -> change.at("/value/op").asText())
                .containsOnly("i", "d");
        assertThat(changes.get(0).at("/value/after/visits/value").asInt()).isEqualTo(7);
        assertThat(rows).extracting(row -> row.get("key").toString()).containsOnly("{\"page\":\"/a\",\"day\":1}");
        assertThat(rows.get(0).at("/value/after/seen").asText()).isEqualTo("2024-02-29 12:00:00+00:00");
        assertThat(rows.get(0).at("/value/after/home/city").asText()).isEqualTo("Oslo");
        assertThat(rows.get(1).at("/value/op").asText()).isEqualTo("d");
        assertThat(rows.get(1).at("/value/before")).isEqualTo(rows.get(0).at("/value/after"));
        assertThat(rows.get(2).get("value").isNull())
                .as("a tombstone follows the delete")
                .isTrue();
    }

    @Test
    void theExampleInTheConsumersGuidePrintsWhatTheGuideShows() throws Exception {
        String guide = Files.readString(Path.of("../docs/guides/consumers.md"));
        String cql = block(guide, "sql").replace("shop", "python_guide");
        Stack.play("consumers.md", cql.replaceAll("(?m)^(?=UPDATE|DELETE)", "-- check\n"));
        Path script = Files.writeString(scratch.resolve("orders.py"), block(guide, "python"));
        List<String> shown = block(guide, "console").lines().skip(1).toList();

        try (Run run = start(script, "cdc-rows.python_guide.orders")) {
            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(run.outSoFar().lines())
                            .as("its output, beside the errors:%n%s", run.errSoFar())
                            .isNotEmpty()
                            .containsExactlyElementsOf(shown));
        }
    }

    @Test
    void theExampleInTheWatermarksGuideReportsATimeOnlyAfterItsRows() throws Exception {
        Stack.createKeyspace("python_marks");
        SandboxSinks.createTable("python_marks.t", 30);
        Instant written = Instant.now();
        Stack.awaitEqual("python_marks");
        Path script = Files.writeString(
                scratch.resolve("complete.py"),
                block(Files.readString(Path.of("../docs/guides/watermarks.md")), "python"));

        try (Run run = start(script, "cdc-rows.python_marks.t")) {
            // An idle table's own records are repeated only in turn with all others.
            AtomicInteger rounds = new AtomicInteger();
            await().atMost(Stack.TIMEOUT).pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
                String value = "round " + rounds.incrementAndGet();
                IntStream.range(0, 30).forEach(id -> SandboxSinks.write("python_marks.t", id, value));
                assertThat(run.outSoFar()).as(run.errSoFar()).contains("\n");
            });
            String[] first = run.outSoFar().lines().findFirst().orElseThrow().split(" events, complete up to ", -1);
            assertThat(Integer.parseInt(first[0])).isGreaterThanOrEqualTo(30);
            assertThat(OffsetDateTime.parse(first[1]).toInstant()).isAfter(written);
        }
    }

    private static String block(String page, String language) {
        Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(page);
        assertThat(block.find()).as("the page has a block of %s", language).isTrue();
        return block.group(1);
    }

    @Test
    void ourConverterReadsWhatConfluentKafkaWrote() throws Exception {
        try (Admin admin = Stack.admin()) {
            admin.createTopics(List.of(new NewTopic("parcels", 1, (short) 1)))
                    .all()
                    .get();
        }
        python("write_topic.py", "parcels");

        List<SinkRecord> records = ConnectRecords.of("parcels");

        assertThat(records).map(SinkRecord::key).containsExactly("p1", "p1", "p1");
        Struct parcel = (Struct) records.get(0).value();
        parcel.validate();
        assertThat(parcel.schema().name()).isEqualTo("post.Parcel");
        assertThat(parcel.schema().fields().subList(0, 14))
                .map(parcel::get)
                .containsExactly(
                        "Tromsø ☃",
                        Integer.MIN_VALUE,
                        Long.MAX_VALUE,
                        0.5f,
                        0.1,
                        true,
                        ByteBuffer.wrap(new byte[] {0, -1}),
                        ByteBuffer.wrap(new byte[] {1, 2}),
                        "SENT",
                        new BigDecimal("-12.30"),
                        Date.from(Instant.parse("1969-12-31T00:00:00Z")),
                        Date.from(Instant.parse("1970-01-01T08:30:00Z")),
                        Date.from(Instant.parse("2024-02-29T12:00:00Z")),
                        new UUID(0, 1).toString());
        assertThat(parcel.getStruct("origin").get("city")).isEqualTo("Oslo");
        assertThat(parcel.getArray("stops")).hasToString("[Struct{city=Bodø}, null]");
        assertThat(parcel.get("sizes")).isEqualTo(Map.of("width", 3L));
        assertThat(parcel.get("note")).isEqualTo("urgent");
        assertThat(parcel.getStruct("reference").get("long")).isEqualTo(7L);
        Struct changed = (Struct) records.get(1).value();
        assertThat(changed.get("note")).isNull();
        assertThat(changed.getStruct("reference").get("string")).isEqualTo("R-7");
        assertThat(records.get(2).value()).isNull();
    }

    private List<JsonNode> read(String topic, int count) throws IOException, InterruptedException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(python("read_topic.py", topic, String.valueOf(count)))
                .readAll();
    }

    private String python(String script, String... arguments) throws IOException, InterruptedException {
        try (Run run = start(Path.of("src/test/python", script), arguments)) {
            return run.finish().assertStatus(0).out();
        }
    }

    private Run start(Path script, String... arguments) throws IOException {
        Endpoints endpoints = Stack.endpoints();
        List<String> command = new ArrayList<>(
                List.of(System.getenv("TAILRACE_PYTHON"), script.toString(), endpoints.kafka(), endpoints.registry()));
        command.addAll(List.of(arguments));
        return new Run(scratch, command);
    }
}
