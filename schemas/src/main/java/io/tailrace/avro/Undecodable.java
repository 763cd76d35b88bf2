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

    private Undecodable() {}

    /** Connect converts a sink task's records on the thread that starts the task. */
    public static void passOnThisThread(boolean isPassed) {
        if (isPassed) {
            System.setProperty(flag(), "true");
        } else {
            System.clearProperty(flag());
        }
    }

    /** A system property, since the converter and the task may each have this class from a plugin of their own. */
    private static String flag() {
        return "tailrace.undecodable.thread." + Thread.currentThread().getId();
    }

    static SchemaAndValue orThrow(DataException failure) {
        if (!Boolean.getBoolean(flag())) {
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
