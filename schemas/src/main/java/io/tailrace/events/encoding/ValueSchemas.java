package io.tailrace.events.encoding;

import static io.tailrace.events.encoding.SchemaParts.CONNECT_NAME;
import static io.tailrace.events.encoding.SchemaParts.nullable;
import static io.tailrace.events.encoding.SchemaParts.optional;
import static io.tailrace.events.encoding.SchemaParts.record;
import static io.tailrace.events.encoding.SchemaParts.required;

import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The Avro schema of each CQL type. {@link CqlValueWriter} and {@link CqlValueReader} follow it. */
public final class ValueSchemas {
    private ValueSchemas() {}

    /** @param path the namespace for its records, which gives each a name of its own */
    public static Schema of(CqlType type, String path) {
        return of(type, path, Map.of());
    }

    static Schema of(CqlType type, String path, Map<String, String> parameters) {
        Map<String, String> all = new HashMap<>(parameters);
        all.put(CqlParameters.TYPE, label(type));
        return SchemaParts.withParameters(bare(type, path), all);
    }

    /** Avro's own maps take only strings as keys. */
    static boolean hasTextKeys(CqlType.MapOf map) {
        return map.key() == NativeType.TEXT || map.key() == NativeType.ASCII;
    }

    private static String label(CqlType type) {
        return type instanceof CqlType.UserType
                ? "udt"
                : type.toCql().replaceFirst("^frozen<", "").replaceFirst("(?s)<.*", "");
    }

    private static Schema bare(CqlType type, String path) {
        if (type instanceof NativeType scalar) {
            return scalar(scalar, path);
        }
        if (type instanceof CqlType.Custom) {
            throw new IllegalArgumentException("the custom type " + type.toCql() + " has no Avro form");
        }
        if (type instanceof CqlType.MapOf map) {
            return map(map, path);
        }
        if (!ValueParts.hasFields(type)) {
            return Schema.createArray(nullable(of(type.parts().get(0), path + ".element")));
        }
        List<Schema.Field> fields = new ArrayList<>();
        for (int i = 0; i < type.parts().size(); i++) {
            String name =
                    type instanceof CqlType.UserType user ? user.fieldNames().get(i) : "field" + (i + 1);
            String avroName = AvroNames.of(name);
            fields.add(optional(
                    avroName, of(type.parts().get(i), path + "." + avroName, Map.of(CqlParameters.NAME, name))));
        }
        return record(path, type instanceof CqlType.UserType ? "UserType" : "Tuple", fields);
    }

    private static Schema map(CqlType.MapOf map, String path) {
        Schema value = of(map.value(), path + ".value");
        if (hasTextKeys(map)) {
            return Schema.createMap(nullable(value));
        }
        Schema entry =
                record(path, "MapEntry", optional("key", of(map.key(), path + ".key")), optional("value", value));
        return Schema.createArray(with(entry, "connect.internal.type", "MapEntry"));
    }

    private static Schema scalar(NativeType type, String path) {
        return switch (type) {
            case ASCII, TEXT, INET -> Schema.create(Schema.Type.STRING);
            case BLOB, EMPTY -> Schema.create(Schema.Type.BYTES);
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case TINYINT -> with(Schema.create(Schema.Type.INT), "connect.type", "int8");
            case SMALLINT -> with(Schema.create(Schema.Type.INT), "connect.type", "int16");
            case INT -> Schema.create(Schema.Type.INT);
            case BIGINT, COUNTER -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case VARINT, DECIMAL ->
                named(
                        record(
                                path,
                                "Decimal",
                                required("scale", Schema.Type.INT),
                                required("value", Schema.Type.BYTES)),
                        "io.debezium.data.VariableScaleDecimal");
            case UUID, TIMEUUID -> named(Schema.create(Schema.Type.STRING), "io.debezium.data.Uuid");
            case TIMESTAMP ->
                named(
                        LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG)),
                        "org.apache.kafka.connect.data.Timestamp");
            case DATE ->
                named(
                        LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT)),
                        "org.apache.kafka.connect.data.Date");
            case TIME -> named(Schema.create(Schema.Type.LONG), "io.debezium.time.NanoTime");
            case DURATION ->
                record(
                        path,
                        "Duration",
                        required("months", Schema.Type.INT),
                        required("days", Schema.Type.INT),
                        required("nanos", Schema.Type.LONG));
        };
    }

    private static Schema named(Schema schema, String connectName) {
        return with(with(schema, CONNECT_NAME, connectName), "connect.version", 1);
    }

    private static Schema with(Schema schema, String property, Object value) {
        schema.addProp(property, value);
        return schema;
    }
}
