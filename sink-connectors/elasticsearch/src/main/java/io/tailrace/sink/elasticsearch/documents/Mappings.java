package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.rows.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** The field for each CQL type, and the fields that a mapping has. */
public final class Mappings {
    public static final String PROPERTIES = "properties";
    static final String OBJECT = "object";
    public static final String DENSE_VECTOR = "dense_vector";

    /** A term holds 32,766 bytes, and a character takes up to four. */
    private static final int MAX_KEYWORD_CHARS = 8191;

    /** The first takes only years of four digits. */
    private static final String DATES =
            "strict_date_optional_time||uuuu-MM-dd'T'HH:mm:ss[.SSS]X||uuuu-MM-dd||epoch_millis";

    private Mappings() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static List<SourceColumn> columns(RowShape shape) {
        return Stream.concat(shape.key().stream(), shape.values().stream()).toList();
    }

    /** The fields of a user type, or of one in lists, by their real names. Other types have none. */
    public static Map<String, Schema> members(Schema schema) {
        ValueType type = ValueType.of(schema);
        if (type == ValueType.LIST) {
            return members(schema.valueSchema());
        }
        Map<String, Schema> members = new LinkedHashMap<>();
        for (Field field : type == ValueType.UDT ? schema.fields() : List.<Field>of()) {
            members.put(parameter(field.schema(), CqlParameters.NAME, field.name()), field.schema());
        }
        return members;
    }

    public static boolean isFloatVector(Schema schema) {
        return parameter(schema, CqlParameters.TYPE, "").equals("vector")
                && ValueType.of(schema.valueSchema()) == ValueType.FLOAT;
    }

    /** Without the fields of a user type. */
    static ObjectNode of(Schema schema) {
        return switch (ValueType.of(schema)) {
            case TEXT -> {
                ObjectNode text = type("text");
                text.putObject("fields").set("keyword", type("keyword").put("ignore_above", MAX_KEYWORD_CHARS));
                yield text;
            }
            case TINYINT -> type("byte");
            case SMALLINT -> type("short");
            case INT -> type("integer");
            case BIGINT -> type("long");
            // NaN and the infinities have no place in an index, but stay in _source.
            case FLOAT -> type("float").put("ignore_malformed", true);
            case DOUBLE, DECIMAL -> type("double").put("ignore_malformed", true);
            case BOOLEAN -> type("boolean");
            case BLOB -> type("binary");
            case UUID, TIME, DURATION -> type("keyword");
            case INET -> type("ip");
            case TIMESTAMP, DATE -> type("date").put("format", DATES);
            case LIST -> of(schema.valueSchema());
            // A map's keys would become fields without end, and a tuple is an array of mixed types.
            case MAP, TUPLE -> unindexed();
            case UDT -> type("object");
        };
    }

    /** Under the default similarity, cosine, a vector of zeros would be refused. */
    static ObjectNode denseVector() {
        return type(DENSE_VECTOR).put("similarity", "l2_norm");
    }

    public static ObjectNode unindexed() {
        return type("object").put("enabled", false);
    }

    /** Whether the sink could have made the field just so. */
    static boolean isDefault(JsonNode field) {
        return Stream.of(
                        "text",
                        "tinyint",
                        "smallint",
                        "int",
                        "bigint",
                        "float",
                        "double",
                        "boolean",
                        "blob",
                        "inet",
                        "date",
                        "map")
                .map(type -> of(SchemaBuilder.string().parameter(CqlParameters.TYPE, type)))
                .anyMatch(field::equals);
    }

    /** What a holder, a mapping or an object in one, has for a name. */
    public static JsonNode held(JsonNode holder, String name) {
        JsonNode held = holder;
        for (String step : name.split("\\.", -1)) {
            held = held.path(PROPERTIES).path(step); // To the server, a dot means an object.
        }
        return held.isMissingNode() ? holder.path(PROPERTIES).path(name) : held; // Unless "subobjects" is false.
    }

    /** Fields of one kind take the same values. */
    static String kind(JsonNode field) {
        String type = field.path("type").asText("object");
        if (!type.equals("object") && !type.equals("nested")) {
            return type;
        }
        return field.path("enabled").asBoolean(true) ? OBJECT : "unindexed";
    }

    /** Whether a mapping or an object asks for no more fields. */
    static boolean isFixed(JsonNode holder) {
        return List.of("false", "strict").contains(holder.path("dynamic").asText());
    }

    static ObjectNode type(String name) {
        return object().put("type", name);
    }

    static String parameter(Schema schema, String name, String otherwise) {
        return schema.parameters() == null ? otherwise : schema.parameters().getOrDefault(name, otherwise);
    }
}
