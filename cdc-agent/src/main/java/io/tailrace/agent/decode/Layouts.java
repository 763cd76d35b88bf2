package io.tailrace.agent.decode;

import io.tailrace.core.tables.TableDefinition;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The layouts of all tables that the log may mention. */
public final class Layouts {
    private final Map<UUID, TableLayout> byId = new HashMap<>();
    private final List<TableLayout> captured;
    private final Set<String> capturedKeyspaces = new HashSet<>();

    public Layouts(List<TableLayout> tables) {
        tables.forEach(table -> byId.put(table.definition().id(), table));
        captured = tables.stream().filter(TableLayout::isCaptured).toList();
        captured.forEach(
                table -> capturedKeyspaces.add(table.definition().name().keyspace()));
    }

    public @Nullable TableLayout get(UUID id) {
        return byId.get(id);
    }

    public List<TableLayout> captured() {
        return captured;
    }

    boolean capturesIn(String keyspace) {
        return capturedKeyspaces.contains(keyspace);
    }

    /** The captured tables whose ids occur anywhere between an index and the buffer's limit. */
    List<TableDefinition> findCaptured(ByteBuffer bytes, int from) {
        Set<TableLayout> found = new LinkedHashSet<>();
        for (int at = from; at + 2 * Long.BYTES <= bytes.limit(); at++) {
            TableLayout table = byId.get(new UUID(bytes.getLong(at), bytes.getLong(at + Long.BYTES)));
            if (table != null && table.isCaptured()) {
                found.add(table);
            }
        }
        return found.stream().map(TableLayout::definition).toList();
    }
}
