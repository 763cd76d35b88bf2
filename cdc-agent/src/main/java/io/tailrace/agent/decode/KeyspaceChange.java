package io.tailrace.agent.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableName;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** Reads a write to {@code system_schema} for what the present schema cannot tell: that a keyspace was unlogged for a while. */
public final class KeyspaceChange {
    private static final TableName KEYSPACES = new TableName("system_schema", "keyspaces");
    private static final ByteString FALSE = ByteString.wrap(new byte[] {0});

    private KeyspaceChange() {}

    /** The keyspaces that the mutation gives {@code durable_writes = false}. */
    public static Set<String> unlogged(ByteBuffer in, Layouts layouts) {
        Set<String> keyspaces = new HashSet<>();
        try {
            for (int left = RowDecoder.readCount(in); left > 0; left--) {
                TableLayout table = layouts.get(new UUID(in.getLong(), in.getLong()));
                if (table == null) {
                    break;
                }
                UpdateDecoder.decode(in, table, (layout, change) -> {
                    if (layout.definition().name().equals(KEYSPACES)
                            && change instanceof Change.RowChange write
                            && write.row().columns().get("durable_writes") instanceof Cell cell
                            && cell.value().equals(FALSE)) {
                        keyspaces.add(new String(write.key().raw().array(), UTF_8));
                    }
                });
            }
        } catch (IllegalArgumentException
                | BufferUnderflowException
                | ArithmeticException
                | IndexOutOfBoundsException e) {
            // It was written by another version of Cassandra, whose schema tables differ.
        }
        return keyspaces;
    }
}
