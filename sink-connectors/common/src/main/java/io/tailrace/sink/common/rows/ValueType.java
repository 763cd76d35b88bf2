package io.tailrace.sink.common.rows;

import io.tailrace.events.encoding.CqlParameters;
import org.apache.kafka.connect.data.Schema;

/** The CQL types, less the differences that no sink can see, such as that between a list and a set. */
public enum ValueType {
    TEXT,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    BLOB,
    UUID,
    INET,
    TIMESTAMP,
    DATE,
    TIME,
    DURATION,
    LIST,
    MAP,
    TUPLE,
    UDT;

    /** The type of a value at any depth of a row event. */
    public static ValueType of(Schema schema) {
        String name = SchemaParameters.get(schema, CqlParameters.TYPE);
        if (name == null && schema.type() == Schema.Type.STRING) {
            return TEXT; // The keys of an Avro map have no schema to carry a parameter.
        }
        return switch (String.valueOf(name)) {
            case "ascii", "text", "varchar" -> TEXT;
            case "tinyint" -> TINYINT;
            case "smallint" -> SMALLINT;
            case "int" -> INT;
            case "bigint", "counter" -> BIGINT;
            case "varint", "decimal" -> DECIMAL;
            case "float" -> FLOAT;
            case "double" -> DOUBLE;
            case "boolean" -> BOOLEAN;
            case "blob" -> BLOB;
            case "uuid", "timeuuid" -> UUID;
            case "inet" -> INET;
            case "timestamp" -> TIMESTAMP;
            case "date" -> DATE;
            case "time" -> TIME;
            case "duration" -> DURATION;
            case "list", "set", "vector" -> LIST;
            case "map" -> MAP;
            case "tuple" -> TUPLE;
            case "udt" -> UDT;
            default ->
                throw new RejectedRowException(
                        name == null
                                ? "a field has no " + CqlParameters.TYPE
                                        + " parameter. Remove the transform that made it."
                                : "this sink does not know the type " + name + ". Upgrade the sink.");
        };
    }

    public boolean isScalar() {
        return this != LIST && this != MAP && this != TUPLE && this != UDT;
    }
}
