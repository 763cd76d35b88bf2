package io.tailrace.avro;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for bytes that the converter cannot read, so that a sink can set the record aside where Connect would fail its
 * task. Only a task that asks gets one. It is a struct without fields, with the reason as its schema's name, since
 * transforms keep that.
 */
public final class Undecodable {
    private static final String NAME = "io.tailrace.Undecodable: ";

    private static final ThreadMark WANTED = new ThreadMark("undecodable");

    private Undecodable() {}

    /** Comes on the thread that starts a sink task. */
    public static void passOnThisThread(boolean isPassed) {
        WANTED.set(isPassed);
    }

    static SchemaAndValue orThrow(DataException failure) {
        if (!WANTED.isSet()) {
            throw failure;
        }
        Schema schema = SchemaBuilder.struct().name(NAME + failure.getMessage()).build();
        return new SchemaAndValue(schema, new Struct(schema));
    }

    /** Null if the schema is of anything else. */
    public static @Nullable String reason(@Nullable Schema schema) {
        String name = schema == null ? null : schema.name();
        return name != null && name.startsWith(NAME) ? name.substring(NAME.length()) : null;
    }
}
