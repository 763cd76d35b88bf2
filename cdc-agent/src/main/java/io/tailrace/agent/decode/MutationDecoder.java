package io.tailrace.agent.decode;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableName;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the changes to captured tables in a mutation: the updates of one partition key in one keyspace. Updates carry
 * neither a length nor types, so those that come before a captured one must be decoded too.
 */
public final class MutationDecoder {
    /** How a mutation went. Changes may have been handed over whatever it is. */
    public sealed interface Outcome {}

    /** The outcomes that need no more said. */
    public enum Plain implements Outcome {
        DECODED,
        /** It is a write to {@code system_schema}. */
        SCHEMA_CHANGE
    }

    /**
     * An update could not be decoded, and so neither could any after it.
     *
     * @param captured a captured table that may have lost changes; null if the rest cannot concern one
     */
    public record Stuck(String problem, @Nullable TableName captured) implements Outcome {}

    private MutationDecoder() {}

    /** Reads a heap buffer from its position, which it moves. */
    public static Outcome decode(ByteBuffer in, Layouts layouts, BiConsumer<TableLayout, Change> changes) {
        int start = in.position();
        TableLayout table = null;
        try {
            for (int left = RowDecoder.readCount(in); left > 0; left--) {
                start = in.position();
                UUID id = new UUID(in.getLong(), in.getLong());
                table = layouts.get(id);
                if (table == null) {
                    return stuck("it writes to the unknown table " + id, in, left == 1 ? in.limit() : start, layouts);
                }
                String keyspace = table.definition().name().keyspace();
                if (!table.isCaptured() && (left == 1 || !layouts.capturesIn(keyspace))) {
                    return keyspace.equals("system_schema") ? Plain.SCHEMA_CHANGE : Plain.DECODED;
                }
                UpdateDecoder.decode(in, table, table.isCaptured() ? changes : (layout, change) -> {});
            }
            if (in.hasRemaining()) {
                throw new IllegalArgumentException("bytes are left over");
            }
            return Plain.DECODED;
        } catch (IllegalArgumentException
                | BufferUnderflowException
                | ArithmeticException
                | IndexOutOfBoundsException e) {
            String subject = table == null
                    ? "the mutation"
                    : "the update of " + table.definition().name();
            return stuck(
                    subject + " is unreadable: " + (e.getMessage() == null ? "it ends early" : e.getMessage()),
                    in,
                    start,
                    layouts);
        }
    }

    private static Stuck stuck(String problem, ByteBuffer in, int from, Layouts layouts) {
        TableLayout captured = layouts.findCaptured(in, from);
        return new Stuck(
                problem, captured == null ? null : captured.definition().name());
    }
}
