package io.tailrace.avro;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Translates an Avro schema to a Connect one. Only required fields keep a default, because Connect reads a null as its
 * field's default.
 */
final class AvroToConnect {
    private record Use(String recordName, boolean optional) {}

    private final Map<Use, org.apache.kafka.connect.data.Schema> records = new HashMap<>();
    private final Set<String> open = new HashSet<>();

    private AvroToConnect() {}

    static org.apache.kafka.connect.data.Schema of(Schema avro) {
        return new AvroToConnect().translate(avro, false, null);
    }

    static boolean isMapEntry(Schema element) {
        return element.getType() == Schema.Type.RECORD
                && element.getFields().size() == 2
                && (Annotations.MAP_ENTRY.equals(element.getProp(Annotations.INTERNAL_TYPE))
                        || Annotations.UNNAMED_MAP_ENTRY.equals(element.getFullName()));
    }

    static List<Schema> branchesButNull(Schema union) {
        return union.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
    }

    private org.apache.kafka.connect.data.Schema translate(Schema avro, boolean optional, @Nullable Object fallback) {
        if (avro.isUnion() && branchesButNull(avro).size() == 1) {
            return translate(branchesButNull(avro).get(0), optional || avro.isNullable(), null);
        }
        Use use = avro.getType() == Schema.Type.RECORD ? new Use(avro.getFullName(), optional) : null;
        org.apache.kafka.connect.data.Schema known = records.get(use);
        if (known != null) {
            return known;
        }
        SchemaBuilder builder = builder(avro);
        annotate(builder, avro);
        if (optional || avro.isNullable()) {
            builder.optional();
        } else if (fallback != null && builder.name() == null && builder.type().isPrimitive()) {
            builder.defaultValue(narrow(builder, fallback));
        }
        org.apache.kafka.connect.data.Schema built = builder.build();
        if (use != null) {
            records.put(use, built);
        }
        return built;
    }

    private SchemaBuilder builder(Schema avro) {
        return switch (avro.getType()) {
            case BOOLEAN -> SchemaBuilder.bool();
            case INT ->
                switch (String.valueOf(avro.getProp(Annotations.TYPE))) {
                    case "int8" -> SchemaBuilder.int8();
                    case "int16" -> SchemaBuilder.int16();
                    default -> SchemaBuilder.int32();
                };
            case LONG -> SchemaBuilder.int64();
            case FLOAT -> SchemaBuilder.float32();
            case DOUBLE -> SchemaBuilder.float64();
            case STRING, ENUM, NULL -> SchemaBuilder.string();
            case BYTES, FIXED -> SchemaBuilder.bytes();
            case MAP -> SchemaBuilder.map(SchemaBuilder.string().build(), translate(avro.getValueType(), false, null));
            case ARRAY -> array(avro.getElementType());
            case RECORD -> struct(avro);
            case UNION -> union(avro);
        };
    }

    private SchemaBuilder array(Schema element) {
        if (!isMapEntry(element)) {
            return SchemaBuilder.array(translate(element, false, null));
        }
        return SchemaBuilder.map(
                translate(element.getFields().get(0).schema(), false, null),
                translate(element.getFields().get(1).schema(), false, null));
    }

    private SchemaBuilder struct(Schema record) {
        if (!open.add(record.getFullName())) {
            throw new DataException(
                    "The Avro record " + record.getFullName() + " contains itself, which this converter cannot read.");
        }
        SchemaBuilder struct = SchemaBuilder.struct();
        for (Schema.Field field : record.getFields()) {
            struct.field(field.name(), translate(field.schema(), false, field.defaultVal()));
        }
        open.remove(record.getFullName());
        return struct;
    }

    /** A struct with one optional field for each branch. */
    private SchemaBuilder union(Schema union) {
        SchemaBuilder struct = SchemaBuilder.struct().name(Annotations.UNION);
        for (Schema branch : branchesButNull(union)) {
            String name = struct.field(branch.getName()) == null ? branch.getName() : branch.getFullName();
            struct.field(name, translate(branch, true, null));
        }
        return struct;
    }

    private static void annotate(SchemaBuilder builder, Schema avro) {
        String name = avro.getProp(Annotations.NAME) != null ? avro.getProp(Annotations.NAME) : impliedName(avro);
        if (name != null) {
            builder.name(name);
        }
        if (avro.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            builder.parameter(Decimal.SCALE_FIELD, Integer.toString(decimal.getScale()));
            if (avro.getProp(Annotations.NAME) == null) {
                builder.parameter(Annotations.DECIMAL_PRECISION, Integer.toString(decimal.getPrecision()));
            }
        }
        if (avro.getObjectProp(Annotations.VERSION) instanceof Integer version) {
            builder.version(version);
        }
        if (avro.getProp(Annotations.DOC) != null) {
            builder.doc(avro.getProp(Annotations.DOC));
        }
        if (avro.getObjectProp(Annotations.PARAMETERS) instanceof Map<?, ?> parameters) {
            parameters.forEach((key, value) -> builder.parameter(key.toString(), String.valueOf(value)));
        }
    }

    private static @Nullable String impliedName(Schema avro) {
        if (avro.getType() == Schema.Type.RECORD || avro.getType() == Schema.Type.ENUM) {
            return avro.getFullName().startsWith(Annotations.UNNAMED_RECORD) ? null : avro.getFullName();
        }
        return switch (avro.getLogicalType() == null
                ? ""
                : avro.getLogicalType().getName()) {
            case "decimal" -> Decimal.LOGICAL_NAME;
            case "date" -> Date.LOGICAL_NAME;
            case "time-millis" -> Time.LOGICAL_NAME;
            case "timestamp-millis" -> Timestamp.LOGICAL_NAME;
            default -> null;
        };
    }

    private static Object narrow(SchemaBuilder builder, Object value) {
        return switch (builder.type()) {
            case INT8 -> ((Number) value).byteValue();
            case INT16 -> ((Number) value).shortValue();
            default -> value;
        };
    }
}
