package io.tailrace.oracle;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sink's JSON into the Java types that the driver gives for a CQL type; tuples and user types become lists. It
 * takes both Postgres's own spelling of a column and the sinks' JSON, and throws for anything else.
 */
final class SinkJson {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNumberLength(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final Pattern DATE = Pattern.compile("([+-]?\\d+)-(\\d\\d)-(\\d\\d)(?:T(\\S+))?( BC)?");
    private static final Pattern DURATION =
            Pattern.compile("(-)?P(?:#Y)?(?:#M)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?".replace("#", "(-?[\\d.]+)"));
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|[\\da-f]*:[\\da-f:.]+");

    private SinkJson() {}

    static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("Not JSON", e);
        }
    }

    /** A column, or a field of a user type. A search index has other names for those that it cannot hold as they are. */
    static JsonNode member(JsonNode object, String name) {
        if (object.has(name)) {
            return object.get(name);
        }
        String spare = name.replace('.', '_') + "_" + hash(name);
        return object.has(spare) ? object.get(spare) : object.path(spare + "_unindexed");
    }

    static String hash(String name) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(name.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash, 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static @Nullable Object read(DataType type, JsonNode json) {
        if (json.isNull() || json.isMissingNode()) {
            return null;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        if (type instanceof ContainerType container) {
            require(json.isArray());
            json.forEach(element -> parts.add(read(container.getElementType(), element)));
        } else if (type instanceof TupleType tuple) {
            require(json.isArray() && json.size() <= tuple.getComponentTypes().size());
            tuple.getComponentTypes().forEach(field -> parts.add(read(field, json.path(parts.size()))));
        } else if (type instanceof UserDefinedType user) {
            require(json.isObject());
            user.getFieldNames()
                    .forEach(name ->
                            parts.add(read(user.getFieldTypes().get(parts.size()), member(json, name.asInternal()))));
        } else if (type instanceof MapType map) {
            require(json.isObject());
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            json.properties()
                    .forEach(entry -> entries.put(
                            key(map.getKeyType(), entry.getKey()), read(map.getValueType(), entry.getValue())));
            require(entries.size() == json.size());
            return entries;
        } else {
            return scalar(type.asCql(false, true), json);
        }
        return parts;
    }

    /** A key is its JSON string, or its JSON text where that is no string. */
    private static @Nullable Object key(DataType type, String text) {
        try {
            return read(type, JSON.getNodeFactory().textNode(text));
        } catch (RuntimeException e) {
            return read(type, parse(text));
        }
    }

    private static Object scalar(String type, JsonNode json) {
        return switch (type) {
            case "tinyint", "smallint", "int", "bigint", "counter", "varint" ->
                number(json).toBigIntegerExact();
            case "decimal" -> number(json);
            case "float" -> Float.valueOf(floatingPoint(json));
            case "double" -> Double.valueOf(floatingPoint(json));
            case "boolean" -> {
                require(json.isBoolean());
                yield json.booleanValue();
            }
            case "ascii", "text" -> string(json);
            case "uuid", "timeuuid" -> UUID.fromString(string(json));
            case "inet" -> address(string(json));
            case "date" -> date(matched(DATE, string(json)));
            case "timestamp" -> {
                Matcher parts = matched(DATE, string(json));
                yield date(parts).atTime(OffsetTime.parse(parts.group(4))).toInstant();
            }
            case "time" -> json.isNumber() ? LocalTime.ofNanoOfDay(json.longValue()) : LocalTime.parse(string(json));
            case "duration" -> duration(matched(DURATION, string(json)));
            default -> bytes(string(json));
        };
    }

    /** A search index has a string for one of over a thousand characters. */
    private static BigDecimal number(JsonNode json) {
        if (json.isTextual() && json.textValue().length() > 1000) {
            return new BigDecimal(json.textValue());
        }
        require(json.isNumber());
        return json.decimalValue();
    }

    private static String floatingPoint(JsonNode json) {
        require(json.isNumber() || string(json).matches("NaN|-?Infinity"));
        return json.asText();
    }

    private static String string(JsonNode json) {
        require(json.isTextual());
        return json.textValue();
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(
                text.startsWith("\\x")
                        ? HexFormat.of().parseHex(text.substring(2))
                        : Base64.getDecoder().decode(text));
    }

    static InetAddress address(String text) {
        try {
            // Only literals, so that no name is looked up.
            return InetAddress.getByName(matched(ADDRESS, text).group());
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static LocalDate date(Matcher parts) {
        int year = Integer.parseInt(parts.group(1));
        return LocalDate.of(
                parts.group(5) == null ? year : 1 - year,
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3)));
    }

    private static CqlDuration duration(Matcher parts) {
        BigDecimal months = part(parts, 2, 12).add(part(parts, 3, 1));
        BigDecimal seconds = part(parts, 5, 3600).add(part(parts, 6, 60)).add(part(parts, 7, 1));
        return CqlDuration.newInstance(
                months.intValueExact(),
                part(parts, 4, 1).intValueExact(),
                seconds.movePointRight(9).longValueExact());
    }

    private static BigDecimal part(Matcher duration, int group, int unit) {
        String digits = duration.group(group);
        return new BigDecimal(digits == null ? "0" : digits)
                .multiply(BigDecimal.valueOf(duration.group(1) == null ? unit : -unit));
    }

    private static Matcher matched(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        require(matcher.matches());
        return matcher;
    }

    static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException("The JSON does not fit the CQL type");
        }
    }
}
