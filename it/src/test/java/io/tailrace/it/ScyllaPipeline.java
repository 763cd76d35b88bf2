package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.Database;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.sandbox.layout.Endpoints;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The example's ScyllaDB connector in the shared worker, with a prefix, a reconciler and a Postgres sink of its own. */
final class ScyllaPipeline implements AutoCloseable {
    static final Duration RESCAN = Duration.ofSeconds(10);

    private static final ObjectMapper JSON = new ObjectMapper();

    private final String prefix;
    private final Path scratch;
    private final Path settings;
    private final Run reconciler;
    private final ExampleConnector sink;
    private final ObjectNode config;
    private boolean isRegistered;

    ScyllaPipeline(String prefix, Path scratch) throws Exception {
        this.prefix = prefix;
        this.scratch = scratch;
        Endpoints endpoints = Stack.endpoints();
        Map<String, String> shared = Map.of(
                "topic.prefix",
                prefix,
                "kafka.bootstrap.servers",
                endpoints.kafka(),
                "schema.registry.url",
                endpoints.registry());
        List<String> lines = shared.entrySet().stream().map(Object::toString).toList();
        settings = Files.write(scratch.resolve("tailrace.properties"), lines);
        // Expiry waits for the connector's heartbeats, for longer than any test.
        reconciler = Run.start(
                scratch,
                "reconciler",
                "--config",
                Files.writeString(
                        scratch.resolve("reconciler.properties"), String.join("\n", lines) + "\nstate.dir=state\n"));
        sink = new ExampleConnector(
                "postgres-sink.json",
                prefix + "_sink",
                "",
                Map.of(
                        "tasks.max",
                        "1",
                        "topics.regex",
                        prefix + "-rows\\..*",
                        "consumer.override.metadata.max.age.ms",
                        "1000"));
        config = JSON.readTree(new File("../examples/scylla-source.json"))
                .withObject("config")
                .put("name", prefix);
        shared.forEach(config::put);
        // Short pages end between the two rows of a range.
        config.put("scylla.rescan.window.size", String.valueOf(RESCAN.toMillis()))
                .put("scylla.query.options.fetch.size", "5");
    }

    /** Makes the connector, or changes it. */
    void register(Map<String, String> changes) {
        changes.forEach(config::put);
        request("PUT", "/config", config.toString());
        isRegistered = true;
    }

    /** What the worker says against the configuration with these changes, by setting. */
    Map<String, String> validate(Map<String, String> changes) {
        ObjectNode proposed = config.deepCopy();
        changes.forEach(proposed::put);
        Map<String, String> errors = new HashMap<>();
        ExampleConnector.request("PUT", "/connector-plugins/ScyllaSourceConnector/config/validate", proposed.toString())
                .path("configs")
                .forEach(each -> each.path("value")
                        .path("errors")
                        .forEach(error -> errors.merge(
                                each.path("value").path("name").asText(), error.asText(), String::concat)));
        return errors;
    }

    JsonNode request(String method, String path, String body) {
        return ExampleConnector.request(method, "/connectors/" + prefix + path, body);
    }

    void stop() {
        request("PUT", "/stop", "");
        await().atMost(Stack.TIMEOUT)
                .until(
                        () -> request("GET", "/status", ""),
                        status -> status.path("tasks").isEmpty()
                                && status.at("/connector/state").asText().equals("STOPPED"));
    }

    /** The offsets that Connect has committed for a table. */
    List<JsonNode> offsets(TableName table) {
        List<JsonNode> found = new ArrayList<>();
        request("GET", "/offsets", "").path("offsets").forEach(found::add);
        found.removeIf(each -> !each.at("/partition/table").asText().equals(table.toString()));
        return found;
    }

    /** Starts a command with this prefix's settings. */
    Run tailrace(Object... arguments) throws IOException {
        return Run.start(
                scratch,
                Stream.concat(Stream.of(arguments), Stream.of("--config", settings))
                        .toArray());
    }

    Instant watermarkInPostgres(TableName table) throws SQLException {
        return OffsetDateTime.parse(sink.query(
                                "SELECT to_json(complete_until) #>> '{}' FROM tailrace.watermarks WHERE keyspace_name = '"
                                        + table.keyspace() + "' AND table_name = '" + table.table() + "'")
                        .get(0))
                .toInstant();
    }

    ControlLog control() {
        return ControlLog.read(PipelineSettings.load(settings, PipelineSettings.definition()));
    }

    String parkedReasons() {
        StringBuilder reasons = new StringBuilder();
        try (ParkedTopic topic = new ParkedTopic(PipelineSettings.load(settings, PipelineSettings.definition()))) {
            topic.forEachPage(
                    parked -> true,
                    page -> page.forEach(entry -> reasons.append(entry.parked().reason())));
        }
        return reasons.toString();
    }

    /** Asserts <b>Convergent</b>: Postgres comes to hold what SELECT returns, and stays so. */
    void awaitEqual(Database database, TableName... tables) {
        await().atMost(Stack.TIMEOUT)
                .during(Duration.ofSeconds(1))
                .pollInterval(Duration.ofMillis(300))
                .pollInSameThread()
                .failFast(() -> assertThat(ExampleConnector.get("/connectors?expand=status")
                                .path(prefix)
                                .findValuesAsText("trace"))
                        .isEmpty())
                .untilAsserted(() -> {
                    for (TableName table : tables) {
                        assertThat(inPostgres(table))
                                .as("%s", table)
                                .containsExactlyInAnyOrderElementsOf(database.session()
                                        .execute("SELECT JSON * FROM " + table)
                                        .map(row -> plain(row.getString(0)))
                                        .all());
                    }
                });
    }

    List<JsonNode> inPostgres(TableName table) throws SQLException {
        boolean exists = sink.query("SELECT to_regclass('" + table + "')").get(0) != null;
        return exists
                ? sink.query("SELECT to_jsonb(r.*)::text FROM " + table + " r").stream()
                        .map(ScyllaPipeline::plain)
                        .toList()
                : List.of();
    }

    /** Without nulls, and without the sink's own columns. */
    private static JsonNode plain(String row) {
        try {
            return plain(JSON.readTree(row));
        } catch (IOException e) {
            throw new AssertionError(row, e);
        }
    }

    private static JsonNode plain(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.properties()
                    .removeIf(field ->
                            plain(field.getValue()).isNull() || field.getKey().startsWith("__"));
        }
        return json;
    }

    @Override
    public void close() {
        try (reconciler;
                sink) {
            if (isRegistered) {
                request("DELETE", "", "");
            }
        }
    }
}
