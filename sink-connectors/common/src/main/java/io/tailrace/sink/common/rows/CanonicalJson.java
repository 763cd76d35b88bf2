package io.tailrace.sink.common.rows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.tailrace.events.encoding.CqlParameters;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Values as JSON. Sinks store keys in this form, so it must come out the same on every JDK and in every release. */
public final class CanonicalJson {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final Set<ValueType> WHOLE_NUMBERS = Set.of(ValueType.INT, ValueType.BIGINT);

    private enum Use {
        VALUE,
        PARTITION_KEY,
        CLUSTERING
    }

    private interface Content {
        void writeTo(CanonicalJson json) throws IOException;
    }

    private final JsonGenerator out;
    private final Use use;

    private CanonicalJson(JsonGenerator out, Use use) {
        this.out = out;
        this.use = use;
    }

    public static String of(Schema schema, @Nullable Object value) {
        return render(Use.VALUE, json -> json.write(schema, value));
    }

    /**
     * Equal where Cassandra takes two keys for one. Once a user type has gained a field, the same literal has one more
     * null at its end. That is the same clustering key, so there such nulls are left out. Partition keys are compared by
     * their bytes, so theirs stay.
     */
    public static String ofKeyPart(Schema schema, @Nullable Object value) {
        if (value instanceof Number && WHOLE_NUMBERS.contains(ValueType.of(schema))) {
            return value.toString();
        }
        return render(useInKey(schema), json -> json.write(schema, value));
    }

    private static Use useInKey(Schema schema) {
        return CqlParameters.PARTITION_KEY.equals(SchemaParameters.get(schema, CqlParameters.KIND))
                ? Use.PARTITION_KEY
                : Use.CLUSTERING;
    }

    /** A value as part of a key: {@link #scalar} for a scalar, {@link #ofKeyPart} for any other. */
    public static @Nullable String text(Schema schema, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        ValueType type = ValueType.of(schema);
        return type.isScalar() ? scalar(type, value, useInKey(schema)) : ofKeyPart(schema, value);
    }

    static String row(RowShape shape, Struct row) {
        return render(Use.VALUE, json -> {
            json.out.writeStartObject();
            json.writeColumns(shape.key(), row);
            json.writeColumns(shape.values(), row);
            json.out.writeEndObject();
        });
    }

    static String identity(Struct key) {
        StringJoiner parts = new StringJoiner(",", "[", "]");
        for (Field field : key.schema().fields()) {
            try {
                parts.add(ofKeyPart(field.schema(), key.get(field)));
            } catch (RejectedRowException e) {
                // Whether the key fits is for the writer to say. A later event must be known as the same row's.
                parts.add("!" + key.get(field));
            }
        }
        return parts.toString();
    }

    /** A scalar's JSON string without the quotes, or its JSON text where that is no string. */
    public static String scalar(ValueType type, Object value) {
        return switch (type) {
            case DECIMAL -> ConnectValues.decimal(value).toString();
            case FLOAT -> NumberOutput.toString((float) value, true);
            case DOUBLE -> NumberOutput.toString((double) value, true);
            case BLOB -> Base64.getEncoder().encodeToString(ConnectValues.bytes(value));
            case TIMESTAMP -> iso8601(ConnectValues.timestamp(value));
            case DATE -> ConnectValues.date(value).toString();
            case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format(ConnectValues.time(value));
            case DURATION -> iso8601(ConnectValues.duration(value));
            default -> value.toString();
        };
    }

    /** In a partition key, a NaN with other bits than Java's is another key. */
    private static String scalar(ValueType type, Object value, Use use) {
        String bits = use == Use.PARTITION_KEY ? ConnectValues.unusualNaNBits(value) : null;
        return bits == null ? scalar(type, value) : "NaN-" + bits;
    }

    private static String render(Use use, Content content) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            content.writeTo(new CanonicalJson(out, use));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private void write(Schema schema, @Nullable Object value) throws IOException {
        if (value == null) {
            out.writeNull();
            return;
        }
        ValueType type = ValueType.of(schema);
        switch (type) {
            case LIST -> writeList(schema, (List<?>) value);
            case MAP -> writeMap(schema, (Map<?, ?>) value);
            case TUPLE -> writeTuple((Struct) value);
            case UDT -> writeUserType((Struct) value);
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> out.writeNumber(scalar(type, value));
            case FLOAT, DOUBLE -> {
                if (Double.isFinite(((Number) value).doubleValue())) {
                    out.writeNumber(scalar(type, value));
                } else {
                    out.writeString(scalar(type, value, use));
                }
            }
            default -> out.writeString(scalar(type, value));
        }
    }

    private void writeColumns(List<SourceColumn> columns, Struct row) throws IOException {
        for (SourceColumn column : columns) {
            out.writeFieldName(column.name());
            try {
                write(column.schema(), row.get(column.field()));
            } catch (RejectedRowException e) {
                throw e.inColumn(column.name());
            }
        }
    }

    private void writeList(Schema schema, List<?> list) throws IOException {
        out.writeStartArray();
        for (Object element : list) {
            write(schema.valueSchema(), element);
        }
        out.writeEndArray();
    }

    private void writeMap(Schema schema, Map<?, ?> map) throws IOException {
        Schema keySchema = schema.keySchema();
        ValueType keyType = ValueType.of(keySchema);
        out.writeStartObject();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = entry.getKey();
            out.writeFieldName(
                    key != null && keyType.isScalar()
                            ? scalar(keyType, key, use)
                            : render(use, json -> json.write(keySchema, key)));
            write(schema.valueSchema(), entry.getValue());
        }
        out.writeEndObject();
    }

    private void writeTuple(Struct tuple) throws IOException {
        out.writeStartArray();
        for (Field field : tuple.schema().fields()) {
            write(field.schema(), tuple.get(field));
        }
        out.writeEndArray();
    }

    private void writeUserType(Struct struct) throws IOException {
        List<Field> fields = struct.schema().fields();
        int end = fields.size();
        while (use == Use.CLUSTERING && end > 0 && struct.get(fields.get(end - 1)) == null) {
            end--;
        }
        out.writeStartObject();
        for (Field field : fields.subList(0, end)) {
            out.writeFieldName(SchemaParameters.cqlName(field));
            write(field.schema(), struct.get(field));
        }
        out.writeEndObject();
    }

    /** As {@link Instant#toString}, which takes several times as long. */
    private static String iso8601(Instant instant) {
        LocalDateTime moment = LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
        return moment + (moment.getSecond() == 0 && moment.getNano() == 0 ? ":00Z" : "Z");
    }

    private static String iso8601(ConnectValues.CqlInterval span) {
        boolean negative = span.months() < 0 || span.days() < 0 || span.nanos() < 0;
        BigDecimal seconds = BigDecimal.valueOf(span.nanos(), 9).abs().stripTrailingZeros();
        return (negative ? "-P" : "P") + Math.abs((long) span.months()) + "M" + Math.abs((long) span.days()) + "DT"
                + seconds.toPlainString() + "S";
    }
}
