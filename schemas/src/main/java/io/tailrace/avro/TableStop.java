package io.tailrace.avro;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a record that a transform must not let through, so that a sink can stop that one table where Connect would fail
 * the task or skip the record. It has the form of an {@link Undecodable}, and only a task that asks gets one.
 */
public final class TableStop {
    private static final String NAME = "io.tailrace.TableStop: ";
    private static final ThreadMark WANTED = new ThreadMark("table-stop");

    private TableStop() {}

    /** Comes on the thread that starts a sink task. */
    public static void passOnThisThread(boolean isPassed) {
        WANTED.set(isPassed);
    }

    public static Struct orThrow(DataException cause) {
        if (!WANTED.isSet()) {
            throw cause;
        }
        return new Struct(SchemaBuilder.struct().name(NAME + cause.getMessage()).build());
    }

    /** Null if the schema is of anything else. */
    public static @Nullable String reason(@Nullable Schema schema) {
        String name = schema == null ? null : schema.name();
        return name != null && name.startsWith(NAME) ? name.substring(NAME.length()) : null;
    }
}
