package io.tailrace.agent.decode;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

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
     * @param captured the captured tables that may have lost changes
     */
    public record Undecodable(String problem, List<TableDefinition> captured) implements Outcome {}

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
                    return new Undecodable(
                            "it writes to the unknown table " + id,
                            layouts.findCaptured(in, left == 1 ? in.limit() : start));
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
            return new Undecodable(
                    subject + " is unreadable: " + (e.getMessage() == null ? "it ends early" : e.getMessage()),
                    layouts.findCaptured(in, start));
        }
    }
}
