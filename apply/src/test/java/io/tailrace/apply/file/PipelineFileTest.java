package io.tailrace.apply.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.tailrace.sink.common.spi.SinkProvider;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables, a slash between spaces is a line break. */
class PipelineFileTest {
    private static final Path EXAMPLE = Path.of("../examples/pipeline.yaml");
    private static final Path SCHEMA = EXAMPLE.resolveSibling("pipeline.schema.json");
    private static final String SINK = "sinks: /   s: /     type: postgres /     url: postgresql://db/x / ";

    @TempDir
    Path scratch;

    private PipelineFile read(String text) throws IOException {
        return PipelineFile.read(Files.writeString(
                scratch.resolve("p.yaml"), text.replace("SINK", SINK).replace(" / ", "\n")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SINK    tables: /       - shop.a /       - name: shop.b /         exclude: [no, cost]",
                "\uFEFF--- / SINK    Tables: /     - 'shop.a' /     - Name: shop.\"b\"\r /       exclude: no, cost  # two / ---",
                "SINK    tables: /       shop.a: /       shop.b: /         exclude: /           - no /           - cost",
                "SINK\u00a0 \u00a0 tables:\u00a0 /       -\u00a0shop.a\u00a0 /       - name:\u00a0shop.b /         exclude: [no, cost]",
                "x-b: &b {exclude: [no, cost]} / SINK    tables: [shop.a, {name: shop.b, <<: *b}]",
                "{\"sinks\": {\"s\": {\"type\": \"PostgreSQL\", \"url\": \"u\", \"tables\": [\"shop.a\", {\"shop.b\": {\"exclude\": \"no,cost\"}}]}}}",
            })
    void theUsualSpellingsMeanTheSame(String text) throws IOException {
        SinkEntry sink = read(text).sinks().get(0);

        assertThat(sink.provider().types()).startsWith("postgres");
        assertThat(sink.tables()).extracting(TableEntry::name).containsExactly("shop.a", "shop.b");
        assertThat(sink.tables().get(0).rules()).isEmpty();
        assertThat(sink.tables().get(1).rules().get("exclude").text()).isEqualTo("no,cost");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "sink: {} | line 1: there is no key sink here. Did you mean sinks?",
                "sinks: | line 1: there are no sinks",
                "sinks: /   type: postgres | line 2: type belongs to a sink",
                "sinks: /   s: /     type: postgers | line 3: type names no kind of sink. Did you mean postgres?",
                "sinks: /   s: /     type: redis | line 2: s has no url",
                "sinks: /   s: /     type: webhook /     url: u | line 2: s has no secret",
                "sinks: / \ts: | line 2: this is not YAML. Indent with spaces",
                "SINK    url: hunter2 | line 5: url is also on line 4",
                "SINK    password: hunter2 | line 5: there is no key password here. Put it in the url.",
                "SINK    hash_key: \"hunter2 | line 5: this is not YAML. Close the quote",
                "SINK    hash_key: !hunter2 | line 5: hash_key starts with !",
                "SINK    hash_key: #hunter2 | line 5: hash_key has no value",
                "SINK    mode: history | line 5: there is no key mode here. Indent it under settings:.",
                "SINK    where: a = 1 | line 5: there is no key where here. It belongs to one of tables",
                "SINK    tables: | line 5: tables is empty",
                "SINK    tables: [shop] | line 5: write each table as keyspace.table",
                "SINK    tables: [*] | Put a value that starts with * in quotes",
                "SINK    tables: /       - name: a.b /         exlude: c | line 7: there is no key exlude here. Did you mean exclude?",
                "SINK    tables: /       - name: a.b /       - exclude: c | line 7: this entry of tables has no name",
                "SINK    tables: /       - name: a.b /         exclude: | line 7: exclude has no value",
                "SINK    tables: /       - name: a.b /         hash: c | line 7: hash needs a secret key",
                "SINK    tables: /       - name: a.b /         where: c = NULL | line 7: where compares with NULL",
                "SINK    tables: /       - {name: a.*, exclude: c} /       - {name: '*.b', where: c} | line 7: *.b is also named on line 6",
                "SINK    settings: &loop {a: *loop} | nests more than 20 deep",
                "SINK--- / sinks: {} | line 6: a second document",
            })
    void aMistakeGetsItsLineAndCauseAndShowsNoValue(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anAddressIsCheckedAsItsSettingIs() throws IOException {
        assertThat(read("kafka: [a:1, b:2] / sinks: {}").filledAddresses())
                .isEqualTo(Map.of("kafka.bootstrap.servers", "a:1,b:2"));
        assertThatThrownBy(() -> read("sinks: {} / kafka: broker").filledAddresses())
                .hasMessageContaining("line 2: kafka is not valid. Write each broker as host:port");
    }

    @Test
    void theSchemaHasTheParsersKeysAndTypesAndTakesTheExample() throws IOException {
        JsonNode schema = new ObjectMapper().readTree(SCHEMA.toFile());
        var validator =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schema);
        String example = Files.readString(EXAMPLE);

        assertThat(schema.path("properties").fieldNames()).toIterable().containsExactlyElementsOf(PipelineFile.KEYS);
        assertThat(schema.at("/definitions/sink/properties").fieldNames())
                .toIterable()
                .containsExactlyElementsOf(SinkEntry.KEYS);
        assertThat(schema.at("/properties/scylla/properties").fieldNames())
                .toIterable()
                .containsExactlyElementsOf(ScyllaEntry.KEYS);
        assertThat(schema.at("/definitions/table/properties").fieldNames())
                .toIterable()
                .containsExactlyElementsOf(TableEntry.KEYS);
        assertThat(schema.at("/definitions/sink/properties/type/enum"))
                .extracting(JsonNode::asText)
                .containsExactlyInAnyOrderElementsOf(SinkProvider.all().stream()
                        .flatMap(sink -> sink.types().stream())
                        .toList());
        assertThat(PipelineFile.read(EXAMPLE).sinks()).hasSize(5);
        assertThat(validator.validate(example, InputFormat.YAML)).isEmpty();
        assertThat(validator.validate(example.replace("exclude:", "exlude:"), InputFormat.YAML))
                .isNotEmpty();
    }
}
