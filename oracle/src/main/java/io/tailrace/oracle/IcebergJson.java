package io.tailrace.oracle;

import static io.tailrace.oracle.SinkJson.require;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads an Iceberg table's rows into the driver's Java types, by the manual's table of types. Any reader can give them in this
 * form: a struct is an object, a list an array, and a map an array of pairs. A primitive is a text such as {@code "long 7"}, with
 * days for a date, microseconds for a timestamp, and hexadecimal digits for bytes.
 */
public final class IcebergJson {
    private IcebergJson() {}

    /** A value in a column that the source lacks is a difference, since {@code SELECT *} shows it. */
    public static List<String> literals(JsonNode row, List<TableContents.Column> columns) {
        List<String> literals = new ArrayList<>();
        ObjectNode others = row.deepCopy();
        for (TableContents.Column column : columns) {
            String field = fieldOf(column.name(), row);
            literals.add(SinkComparer.literal(column, row.path(field), IcebergJson::read));
            others.remove(field);
        }
        others.remove("__key_spelling");
        if (!others.removeNulls().isEmpty()) {
            literals.set(0, literals.get(0) + " <and " + others + ">");
        }
        return literals;
    }

    /** A column whose name is taken has its field id behind it. */
    private static String fieldOf(String column, JsonNode row) {
        return row.has(column)
                ? column
                : row.propertyStream()
                        .map(Map.Entry::getKey)
                        .filter(field -> field.matches(Pattern.quote(column) + "__\\d+"))
                        .findFirst()
                        .orElse(column);
    }

    private static @Nullable Object read(DataType type, JsonNode json) {
        if (json.isNull() || json.isMissingNode()) {
            return null;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        if (type instanceof ContainerType container) {
            require(json.isArray());
            json.forEach(element -> parts.add(read(container.getElementType(), element)));
        } else if (type instanceof TupleType tuple) {
            require(json.isObject() && json.size() <= tuple.getComponentTypes().size());
            tuple.getComponentTypes().forEach(field -> parts.add(read(field, json.path("field" + (parts.size() + 1)))));
        } else if (type instanceof UserDefinedType user) {
            require(json.isObject() && json.size() <= user.getFieldNames().size());
            user.getFieldNames()
                    .forEach(name ->
                            parts.add(read(user.getFieldTypes().get(parts.size()), json.path(name.asInternal()))));
        } else if (type instanceof MapType map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            json.forEach(pair ->
                    entries.put(read(map.getKeyType(), pair.required(0)), read(map.getValueType(), pair.required(1))));
            require(json.isArray() && entries.size() == json.size());
            return entries;
        } else {
            return scalar(type.asCql(false, true), json);
        }
        return parts;
    }

    private static Object scalar(String type, JsonNode json) {
        return switch (type) {
            case "tinyint", "smallint", "int" -> Integer.valueOf(text("int", json));
            case "bigint", "counter" -> Long.valueOf(text("long", json));
            case "varint" -> new BigInteger(text("string", json));
            case "decimal" -> new BigDecimal(text("string", json));
            case "float" -> Float.valueOf(text(type, json));
            case "double" -> Double.valueOf(text(type, json));
            case "boolean" -> Boolean.valueOf(text(type, json));
            case "ascii", "text" -> text("string", json);
            case "uuid", "timeuuid" -> UUID.fromString(text("uuid", json));
            case "inet" -> SinkJson.address(text("string", json));
            case "date" -> LocalDate.ofEpochDay(Integer.parseInt(text(type, json)));
            case "timestamp" -> instant(Long.parseLong(text("timestamptz", json)));
            case "time" -> LocalTime.ofNanoOfDay(Long.parseLong(text("long", json)));
            case "duration" ->
                CqlDuration.newInstance(
                        Integer.parseInt(text("int", json.path("months"))),
                        Integer.parseInt(text("int", json.path("days"))),
                        Long.parseLong(text("long", json.path("nanos"))));
            default -> ByteBuffer.wrap(HexFormat.of().parseHex(text("binary", json)));
        };
    }

    /** The ends of Iceberg's range stand for those of Cassandra's. */
    private static Instant instant(long micros) {
        if (micros == Long.MAX_VALUE || micros == -Long.MAX_VALUE) {
            return Instant.ofEpochMilli(micros > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
        }
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    private static String text(String icebergType, JsonNode json) {
        require(json.asText().startsWith(icebergType + " "));
        return json.asText().substring(icebergType.length() + 1);
    }
}
