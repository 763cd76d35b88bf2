package io.tailrace.admin.tail;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.encoding.AvroNames;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The values of events as JSON, with the columns' real names. */
public final class EventJson {
    private EventJson() {}

    public static String json(@Nullable GenericRecord record) {
        return record == null ? "null" : json(record.getSchema(), record, true);
    }

    public static String json(Schema schema, @Nullable Object value, boolean withNulls) {
        if (value == null) {
            return "null";
        }
        if (schema.isUnion()) {
            return json(schema.getTypes().get(GenericData.get().resolveUnion(schema, value)), value, withNulls);
        }
        List<String> parts = new ArrayList<>();
        if (value instanceof GenericRecord record && !"io.debezium.data.VariableScaleDecimal".equals(meaning(schema))) {
            for (Schema.Field field : schema.getFields()) {
                Object part = record.get(field.pos());
                if (withNulls || part != null) {
                    parts.add(quoted(AvroNames.original(field.name())) + ": " + json(field.schema(), part, withNulls));
                }
            }
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, entry) -> parts.add(quoted(key) + ": " + json(schema.getValueType(), entry, withNulls)));
        } else if (value instanceof List<?> list) {
            list.forEach(element -> parts.add(json(schema.getElementType(), element, withNulls)));
            return "[" + String.join(", ", parts) + "]";
        } else {
            return scalar(schema, value);
        }
        return "{" + String.join(", ", parts) + "}";
    }

    private static String scalar(Schema schema, Object value) {
        if (value instanceof GenericRecord decimal) {
            BigInteger unscaled = new BigInteger(bytes((ByteBuffer) decimal.get("value")));
            return new BigDecimal(unscaled, (Integer) decimal.get("scale")).toString();
        }
        if (value instanceof ByteBuffer blob) {
            return quoted(Base64.getEncoder().encodeToString(bytes(blob)));
        }
        if (value instanceof Number number && !Double.isFinite(number.doubleValue())) {
            return quoted(value);
        }
        return switch (meaning(schema)) {
            case "org.apache.kafka.connect.data.Timestamp" -> quoted(Instant.ofEpochMilli((Long) value));
            case "org.apache.kafka.connect.data.Date" -> quoted(LocalDate.ofEpochDay((Integer) value));
            case "io.debezium.time.NanoTime" ->
                // Cassandra takes any number for a time.
                ChronoField.NANO_OF_DAY.range().isValidValue((Long) value)
                        ? quoted(LocalTime.ofNanoOfDay((Long) value))
                        : value.toString();
            default -> value instanceof Number || value instanceof Boolean ? value.toString() : quoted(value);
        };
    }

    private static String meaning(Schema schema) {
        return String.valueOf(schema.getProp("connect.name"));
    }

    private static byte[] bytes(ByteBuffer buffer) {
        return ByteString.read(buffer.duplicate(), buffer.remaining()).array();
    }

    private static String quoted(Object text) {
        return TextNode.valueOf(text.toString()).toString();
    }
}
