package io.tailrace.sink.common.rows;

import static java.util.stream.Collectors.joining;

import io.tailrace.events.encoding.CqlParameters;
import org.apache.kafka.connect.data.Schema;

/** Tells a table's keys from those of an earlier or later Cassandra table of its name. Sinks store what it returns. */
public final class KeySignatures {
    private static final int DIGITS = 8;

    private KeySignatures() {}

    /** No change to a table alters it: names are left out, and so are the fields of a user type. */
    public static String of(RowShape shape) {
        String key = shape.key().stream()
                .map(column -> (column.inPartitionKey() ? "p " : "c ") + describe(column.schema()))
                .collect(joining(","));
        return Hashes.hex(key, DIGITS);
    }

    private static String describe(Schema schema) {
        ValueType type = ValueType.of(schema);
        return switch (type) {
            case TEXT, UDT -> type.name();
            case LIST -> label(schema) + "<" + describe(schema.valueSchema()) + ">";
            case MAP -> "map<" + describe(schema.keySchema()) + "," + describe(schema.valueSchema()) + ">";
            case TUPLE ->
                schema.fields().stream().map(field -> describe(field.schema())).collect(joining(",", "(", ")"));
            default -> label(schema);
        };
    }

    public static String label(Schema schema) {
        return String.valueOf(schema.parameters().get(CqlParameters.TYPE));
    }
}
