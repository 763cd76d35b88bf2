package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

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

    /** The fields of a user type, or of one in lists, by their real names. Other types have none. */
    public static Map<String, Schema> members(Schema schema) {
        ValueType type = ValueType.of(schema);
        if (type == ValueType.LIST) {
            return members(schema.valueSchema());
        }
        Map<String, Schema> members = new LinkedHashMap<>();
        for (Field field : type == ValueType.UDT ? schema.fields() : List.<Field>of()) {
            members.put(SchemaParameters.cqlName(field), field.schema());
        }
        return members;
    }

    public static boolean isFloatVector(Schema schema) {
        return "vector".equals(SchemaParameters.get(schema, CqlParameters.TYPE))
                && ValueType.of(schema.valueSchema()) == ValueType.FLOAT;
    }

    /** Without the fields of a user type. */
    static ObjectNode of(Schema schema) {
        ValueType type = ValueType.of(schema);
        return type == ValueType.LIST ? of(schema.valueSchema()) : of(type);
    }

    private static ObjectNode of(ValueType type) {
        return switch (type) {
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
            // A map's keys would become fields without end, and a tuple is an array of mixed types.
            case MAP, TUPLE -> unindexed();
            case LIST, UDT -> type("object");
        };
    }

    /** Under the default similarity, cosine, a vector of zeros would be refused. */
    static ObjectNode denseVector() {
        return type(DENSE_VECTOR).put("similarity", "l2_norm");
    }

    /** Whether a server's refusal of a mapping is OpenSearch's, which has no such type. */
    public static boolean lacksDenseVectors(String refusal) {
        return refusal.contains("No handler for type [" + DENSE_VECTOR + "]");
    }

    public static ObjectNode unindexed() {
        return type("object").put("enabled", false);
    }

    /** Whether the sink could have made the field just so. A plain keyword or object is as likely to be the user's. */
    static boolean isDefault(JsonNode field) {
        return !Set.of("keyword", OBJECT).contains(kind(field))
                && Stream.of(ValueType.values()).map(Mappings::of).anyMatch(field::equals);
    }

    /** What a holder, a mapping or an object in one, has for a name. */
    public static JsonNode find(JsonNode holder, String name) {
        JsonNode field = holder;
        for (String step : name.split("\\.", -1)) {
            field = field.path(PROPERTIES).path(step); // To the server, a dot means an object.
        }
        return field.isMissingNode() ? holder.path(PROPERTIES).path(name) : field; // Unless "subobjects" is false.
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
}
