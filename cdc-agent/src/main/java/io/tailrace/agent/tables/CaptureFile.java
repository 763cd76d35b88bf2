package io.tailrace.agent.tables;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.agent.disk.StateFile;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Truncation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Stores every table's {@link TableCapture}. */
final class CaptureFile {
    private final StateFile file;

    CaptureFile(Path folder) {
        file = new StateFile(folder.resolve("generations.json"), "every table is then resynced");
    }

    Map<TableName, TableCapture> read() {
        Map<TableName, TableCapture> captures = new HashMap<>();
        file.read(json -> json.required("tables").forEach(table -> {
            JsonNode truncation = table.required("truncated_at");
            captures.put(
                    new TableName(
                            table.required("keyspace").asText(),
                            table.required("table").asText()),
                    new TableCapture(
                            UUID.fromString(table.required("id").asText()),
                            table.required("generation").asLong(),
                            new Truncation(
                                    truncation.required(0).asLong(),
                                    truncation.required(1).asLong(),
                                    truncation.required(2).asLong()),
                            new TableCapture.AlteredAt(
                                    table.required("options_at").asLong(),
                                    table.path("keyspace_at").asLong()),
                            readConcealment(table.path("concealed")),
                            readStage(table),
                            table.path("needs_resync").asBoolean()));
        }));
        return captures;
    }

    void write(Map<TableName, TableCapture> captures) throws IOException {
        file.write(json -> {
            ArrayNode tables = json.putArray("tables");
            captures.forEach((name, capture) -> {
                ObjectNode table = tables.addObject()
                        .put("keyspace", name.keyspace())
                        .put("table", name.table())
                        .put("id", capture.tableId().toString())
                        .put("generation", capture.generation())
                        .put("options_at", capture.alteredAt().table())
                        .put("keyspace_at", capture.alteredAt().keyspace())
                        .put("needs_resync", capture.needsResync());
                table.putArray("truncated_at")
                        .add(capture.truncation().segment())
                        .add(capture.truncation().position())
                        .add(capture.truncation().millis());
                writeStage(table, capture.stage());
                if (!capture.concealment().equals(Concealment.NONE)) {
                    writeConcealment(table.putObject("concealed"), capture.concealment());
                }
            });
        });
    }

    private static void writeConcealment(ObjectNode json, Concealment concealment) {
        concealment.columns().forEach(json.putArray("columns")::add);
        concealment.collections().forEach(json.putArray("collections")::add);
        json.put("secret_id", concealment.secret());
    }

    private static Concealment readConcealment(JsonNode json) {
        return new Concealment(
                names(json.path("columns")),
                names(json.path("collections")),
                json.path("secret_id").asText());
    }

    private static Set<String> names(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }

    private static void writeStage(ObjectNode json, TableCapture.Stage stage) {
        if (stage instanceof TableCapture.Backlog backlog) {
            json.put("stage", "backlog").put("until_ms", backlog.until());
        } else if (stage instanceof TableCapture.Snapshot snapshot) {
            json.put("stage", "snapshot").put("cursor", snapshot.cursor()).put("published", snapshot.published());
        } else if (stage instanceof TableCapture.Done done) {
            done.endOffsets().forEach(json.put("stage", "done").putArray("end_offsets")::add);
        } else if (stage instanceof TableCapture.Impossible impossible) {
            json.put("stage", "impossible").put("reason", impossible.reason());
        } else {
            json.put("stage", "off");
        }
    }

    private static TableCapture.Stage readStage(JsonNode json) {
        return switch (json.required("stage").asText()) {
            case "backlog" -> new TableCapture.Backlog(json.required("until_ms").asLong());
            case "snapshot" ->
                new TableCapture.Snapshot(
                        json.required("cursor").textValue(),
                        json.required("published").asLong());
            case "done" ->
                new TableCapture.Done(json.required("end_offsets")
                        .valueStream()
                        .map(JsonNode::asLong)
                        .toList());
            case "impossible" ->
                new TableCapture.Impossible(json.required("reason").asText());
            case "off" -> new TableCapture.Off();
            default -> throw new IllegalArgumentException("a stage is unknown");
        };
    }
}
