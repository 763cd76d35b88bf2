package io.tailrace.avro;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Translates a Connect schema to an Avro one. An optional field is a union that starts with null, its default. */
final class ConnectToAvro {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final int DEFAULT_PRECISION = 64;

    /** A struct's schema without its optionality: equal ones share an Avro record. */
    private record Struct(
            @Nullable String name,
            @Nullable Integer version,
            @Nullable String doc,
            @Nullable Map<String, String> parameters,
            List<Field> fields) {}

    private final boolean scrub;
    private final Map<Struct, Schema> records = new HashMap<>();
    private final Set<String> taken = new HashSet<>();

    private ConnectToAvro(boolean scrub) {
        this.scrub = scrub;
    }

    /** The top level is never a union, since a null there is a tombstone. */
    static Schema of(org.apache.kafka.connect.data.Schema connect, boolean scrubInvalidNames) {
        return new ConnectToAvro(scrubInvalidNames).required(connect);
    }

    /** Whether a Connect map can be an Avro map. Any other is an array of entries. */
    static boolean hasStringKeys(org.apache.kafka.connect.data.Schema map) {
        return map.keySchema().type() == org.apache.kafka.connect.data.Schema.Type.STRING
                && !map.keySchema().isOptional();
    }

    private Schema translate(org.apache.kafka.connect.data.Schema connect) {
        Schema avro = required(connect);
        return connect.isOptional() ? Schema.createUnion(Schema.create(Schema.Type.NULL), avro) : avro;
    }

    private Schema required(org.apache.kafka.connect.data.Schema connect) {
        return switch (connect.type()) {
            case BOOLEAN -> annotate(Schema.create(Schema.Type.BOOLEAN), connect);
            case INT8, INT16 -> {
                Schema small = Schema.create(Schema.Type.INT);
                small.addProp(Annotations.TYPE, connect.type().getName());
                yield annotate(small, connect);
            }
            case INT32 -> annotate(Schema.create(Schema.Type.INT), connect);
            case INT64 -> annotate(Schema.create(Schema.Type.LONG), connect);
            case FLOAT32 -> annotate(Schema.create(Schema.Type.FLOAT), connect);
            case FLOAT64 -> annotate(Schema.create(Schema.Type.DOUBLE), connect);
            case STRING -> annotate(Schema.create(Schema.Type.STRING), connect);
            case BYTES -> annotate(Schema.create(Schema.Type.BYTES), connect);
            case ARRAY -> annotate(Schema.createArray(translate(connect.valueSchema())), connect);
            case MAP -> annotate(map(connect), connect);
            case STRUCT -> struct(connect);
        };
    }

    private Schema map(org.apache.kafka.connect.data.Schema map) {
        if (hasStringKeys(map)) {
            return Schema.createMap(translate(map.valueSchema()));
        }
        Schema entry = newRecord(Annotations.UNNAMED_MAP_ENTRY);
        entry.addProp(Annotations.INTERNAL_TYPE, Annotations.MAP_ENTRY);
        entry.setFields(List.of(field("key", map.keySchema()), field("value", map.valueSchema())));
        return Schema.createArray(entry);
    }

    private Schema struct(org.apache.kafka.connect.data.Schema connect) {
        Struct struct =
                new Struct(connect.name(), connect.version(), connect.doc(), connect.parameters(), connect.fields());
        Schema record = records.get(struct);
        if (record == null) {
            record = newRecord(Objects.requireNonNullElse(connect.name(), Annotations.UNNAMED_RECORD));
            List<Schema.Field> fields = new ArrayList<>();
            for (Field field : connect.fields()) {
                fields.add(field(valid(field.name()), field.schema()));
            }
            record.setFields(fields);
            records.put(struct, annotate(record, connect));
        }
        return record;
    }

    /** Avro allows one definition for each name, so a second is numbered. Its Connect name stays as it was. */
    private Schema newRecord(String wanted) {
        String base = Arrays.stream(wanted.split("\\.", -1)).map(this::valid).collect(Collectors.joining("."));
        String name = base;
        for (int number = 2; !taken.add(name); number++) {
            name = base + number;
        }
        return Schema.createRecord(name, null, null, false);
    }

    private Schema.Field field(String name, org.apache.kafka.connect.data.Schema connect) {
        Object fallback = null;
        if (connect.isOptional()) {
            fallback = JsonProperties.NULL_VALUE;
        } else if (connect.name() == null && connect.type().isPrimitive()) {
            fallback = connect.defaultValue();
        }
        if (fallback instanceof Byte || fallback instanceof Short) {
            fallback = ((Number) fallback).intValue();
        } else if (fallback instanceof ByteBuffer buffer) {
            fallback = Utils.toArray(buffer);
        }
        return new Schema.Field(name, translate(connect), null, fallback);
    }

    private String valid(String name) {
        if (NAME.matcher(name).matches()) {
            return name;
        }
        if (!scrub) {
            throw new DataException("\"" + name + "\" is not a valid Avro name. Rename it with a transform, or set the"
                    + " converter's " + ConverterSettings.SCRUB_INVALID_NAMES + " to true.");
        }
        String scrubbed = name.replaceAll("[^A-Za-z0-9_]", "_");
        return NAME.matcher(scrubbed).matches() ? scrubbed : "x" + scrubbed;
    }

    private static Schema annotate(Schema avro, org.apache.kafka.connect.data.Schema connect) {
        if (connect.name() != null) {
            avro.addProp(Annotations.NAME, connect.name());
            addLogicalType(avro, connect);
        }
        if (connect.version() != null) {
            avro.addProp(Annotations.VERSION, connect.version());
        }
        if (connect.doc() != null) {
            avro.addProp(Annotations.DOC, connect.doc());
        }
        if (connect.parameters() != null) {
            avro.addProp(Annotations.PARAMETERS, new TreeMap<>(connect.parameters()));
        }
        return avro;
    }

    private static void addLogicalType(Schema avro, org.apache.kafka.connect.data.Schema connect) {
        switch (connect.name()) {
            case Date.LOGICAL_NAME -> LogicalTypes.date().addToSchema(avro);
            case Time.LOGICAL_NAME -> LogicalTypes.timeMillis().addToSchema(avro);
            case Timestamp.LOGICAL_NAME -> LogicalTypes.timestampMillis().addToSchema(avro);
            case Decimal.LOGICAL_NAME -> {
                int scale = Integer.parseInt(connect.parameters().get(Decimal.SCALE_FIELD));
                String stated = connect.parameters().get(Annotations.DECIMAL_PRECISION);
                int precision = stated == null ? DEFAULT_PRECISION : Integer.parseInt(stated);
                if (scale >= 0 && scale <= precision) { // Avro has no other decimals; the parameters still say it.
                    LogicalTypes.decimal(precision, scale).addToSchema(avro);
                }
            }
            default -> {}
        }
    }
}
