package io.tailrace.sink.postgres.read;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.ValueType;
import io.tailrace.sink.postgres.catalog.PostgresTypes;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A row's address is its key as Postgres spells it in a JSON array, followed by its {@code KeySpelling} if it has one. */
public final class RowAddresses {
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4,9})-(\\d\\d)-(\\d\\d)(?:T([\\d:.]+)(?:\\+00:00)?)?( BC)?");

    private RowAddresses() {}

    /** Of the table {@code t}. Floats go as text, since jsonb has no negative zero. */
    static String expression(PreparedTable stored) {
        return stored.layout().key().stream()
                .map(column -> "t." + column.quoted()
                        + switch (column.type()) {
                            case "real", "double precision" -> "::text";
                            case "real[]", "double precision[]" -> "::text[]";
                            default -> "";
                        })
                .collect(joining(
                        ", ",
                        "jsonb_build_array(",
                        (stored.hasSpelling() ? ", t." + SqlNames.SPELLING : "") + ")::text"));
    }

    /** Undoes {@link PostgresTypes#text}. Throws {@link IllegalArgumentException} for what that does not write. */
    public static List<@Nullable String> keyParts(Schema key, String address) {
        JsonNode values = JsonRows.parseOrMissing(address);
        JsonNode exact =
                JsonRows.parseOrMissing(values.path(key.fields().size()).asText());
        List<@Nullable String> parts = new ArrayList<>();
        try {
            for (Field field : key.fields()) {
                JsonNode part = exact.path(field.index());
                parts.add(JsonRows.keyPart(
                        part.isTextual() ? part : asJsonValue(field.schema(), values.path(field.index()))));
            }
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("not a time", e);
        }
        return parts;
    }

    private static JsonNode asJsonValue(Schema schema, JsonNode value) {
        if (value.isNull()) {
            return value;
        }
        String text = value.asText();
        return switch (ValueType.of(schema)) {
            case BLOB ->
                new TextNode(Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.replace("\\x", ""))));
            case TIME ->
                value.isNumber()
                        ? new TextNode(LocalTime.ofNanoOfDay(value.asLong()).toString())
                        : value;
            case DATE -> new TextNode(moment(text, PostgresTypes.EARLIEST_DATE, PostgresTypes.LATEST_DATE));
            case TIMESTAMP -> new TextNode(moment(text, PostgresTypes.EARLIEST_TIME, PostgresTypes.LATEST_TIME));
            case LIST -> ValueType.of(schema.valueSchema()).isScalar() ? elements(schema.valueSchema(), value) : value;
            default -> value;
        };
    }

    private static ArrayNode elements(Schema element, JsonNode array) {
        ArrayNode elements = JsonNodeFactory.instance.arrayNode();
        array.forEach(value -> elements.add(asJsonValue(element, value)));
        return elements;
    }

    private static String moment(String text, Temporal earliest, Temporal latest) {
        if (text.endsWith("infinity")) {
            return (text.startsWith("-") ? earliest : latest).toString();
        }
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a date");
        }
        int year = Integer.parseInt(parts.group(1));
        LocalDate date = LocalDate.of(
                parts.group(5) == null ? year : 1 - year,
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3)));
        return parts.group(4) == null
                ? date.toString()
                : date.atTime(LocalTime.parse(parts.group(4)))
                        .toInstant(ZoneOffset.UTC)
                        .toString();
    }
}
