package io.tailrace.events.encoding;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.CqlTypeParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** A table's definition as JSON, for the control topic, the Avro schemas and stored state. */
public final class DefinitionJson {
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = new ObjectMapper();

    private DefinitionJson() {}

    /** Equal definitions give equal text, so that all nodes register the same schema. */
    public static ObjectNode toJson(TableDefinition table) {
        ObjectNode json = JSON.createObjectNode()
                .put("version", VERSION)
                .put("keyspace", table.name().keyspace())
                .put("table", table.name().table())
                .put("id", table.id().toString())
                .put("gc_grace_seconds", table.gcGraceSeconds())
                .put("defined_at", table.definedAt());
        ArrayNode columns = json.putArray("columns");
        for (Column column : table.columns()) {
            typed(columns.addObject().put("name", column.name()), column.type())
                    .put("kind", column.kind().label())
                    .put("position", column.position())
                    .put("descending", column.descending())
                    .put("defined_at", column.definedAt());
        }
        ArrayNode dropped = json.putArray("dropped");
        for (DroppedColumn column : table.dropped()) {
            typed(dropped.addObject().put("name", column.name()), column.type())
                    .put("static", column.isStatic())
                    .put("hides_up_to", column.hidesUpTo())
                    .put("defined_at", column.definedAt());
        }
        table.excluded().forEach(json.putArray("excluded")::add);
        return json;
    }

    /** @throws IllegalArgumentException if it is not a definition, or one of a later version */
    public static TableDefinition fromJson(JsonNode json) {
        int version = json.required("version").asInt();
        if (version != VERSION) {
            throw new IllegalArgumentException("a table definition has format version " + version
                    + ", and this release reads " + VERSION + "; upgrade Tailrace");
        }
        return new TableDefinition(
                new TableName(
                        json.required("keyspace").asText(),
                        json.required("table").asText()),
                UUID.fromString(json.required("id").asText()),
                each(
                        json,
                        "columns",
                        column -> new Column(
                                column.required("name").asText(),
                                type(column),
                                Column.Kind.ofLabel(column.required("kind").asText()),
                                column.required("position").asInt(),
                                column.required("descending").asBoolean(),
                                column.required("defined_at").asLong())),
                each(
                        json,
                        "dropped",
                        column -> new DroppedColumn(
                                column.required("name").asText(),
                                type(column),
                                column.required("static").asBoolean(),
                                column.required("hides_up_to").asLong(),
                                column.required("defined_at").asLong())),
                Set.copyOf(each(json, "excluded", JsonNode::asText)),
                json.required("gc_grace_seconds").asInt(),
                json.required("defined_at").asLong());
    }

    public static TableDefinition parse(String text) {
        try {
            return fromJson(JSON.readTree(text));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("a table definition is not JSON: " + e.getOriginalMessage(), e);
        }
    }

    private static ObjectNode typed(ObjectNode column, CqlType type) {
        column.put("type", type.toCql());
        declareUserTypes(column, type);
        return column;
    }

    private static void declareUserTypes(ObjectNode column, CqlType type) {
        if (type instanceof CqlType.UserType user) {
            ObjectNode fields = column.withObjectProperty("user_types").putObject(user.name());
            user.fieldNames().forEach(fields.putArray("names")::add);
            user.parts().stream().map(CqlType::toCql).forEach(fields.putArray("types")::add);
        }
        type.parts().forEach(part -> declareUserTypes(column, part));
    }

    private static CqlType type(JsonNode column) {
        Map<String, CqlTypeParser.Declaration> userTypes = new HashMap<>();
        for (Map.Entry<String, JsonNode> type : column.path("user_types").properties()) {
            userTypes.put(
                    type.getKey(),
                    new CqlTypeParser.Declaration(
                            each(type.getValue(), "names", JsonNode::asText),
                            each(type.getValue(), "types", JsonNode::asText)));
        }
        return CqlTypeParser.parse(column.required("type").asText(), userTypes);
    }

    private static <T> List<T> each(JsonNode parent, String array, Function<JsonNode, T> read) {
        return parent.required(array).valueStream().map(read).toList();
    }
}
