package io.tailrace.agent.tables;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.agent.disk.StateFile;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.NodeTable;
import io.tailrace.events.encoding.DefinitionJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the unread log may mention. A table's newest definition decodes all its older entries, so history
 * is only needed where the node forgets: a table that is dropped, or whose CDC is switched off, is kept as it was until
 * the log has been published past the moment when that was noticed.
 */
public final class SchemaHistory {
    static final long CURRENT = 0;
    /** Writes that were under way during the change are logged after it. */
    private static final long MARGIN_MILLIS = 1000;

    /**
     * @param masked its masked columns, and those that were dropped so
     * @param retiredAt when the node was first seen without it, or without its CDC; otherwise {@link #CURRENT}
     */
    public record KnownTable(TableDefinition definition, boolean cdc, Set<String> masked, long retiredAt) {
        boolean isObsolete(long caughtUpTo) {
            return retiredAt != CURRENT && retiredAt + MARGIN_MILLIS < caughtUpTo;
        }
    }

    private final StateFile file;
    private Map<UUID, KnownTable> tables = new HashMap<>();
    private Map<UUID, KnownTable> stored;

    public SchemaHistory(Path folder) {
        file = new StateFile(
                folder.resolve("schema.json"),
                "unread changes to tables that were dropped or taken off CDC are then lost");
        file.read(json -> {
            for (JsonNode table : json.required("tables")) {
                TableDefinition definition = DefinitionJson.fromJson(table.required("definition"));
                tables.put(
                        definition.id(),
                        new KnownTable(
                                definition,
                                table.required("cdc").asBoolean(),
                                table.path("masked")
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .collect(Collectors.toSet()),
                                table.required("retired_at_ms").asLong()));
            }
        });
        stored = tables;
    }

    public Collection<KnownTable> tables() {
        return tables.values();
    }

    /** Whether there has been a reading of the schema, and it lacked the table. */
    boolean isNew(UUID table) {
        return !tables.isEmpty() && !tables.containsKey(table);
    }

    boolean hasObsolete(long caughtUpTo) {
        return tables.values().stream().anyMatch(table -> table.isObsolete(caughtUpTo));
    }

    /** Takes in the node's present tables. */
    void update(List<NodeTable> present, long now, long caughtUpTo) {
        Map<UUID, KnownTable> next = new HashMap<>();
        tables.forEach((id, old) -> {
            if (!old.isObsolete(caughtUpTo)) {
                next.put(
                        id,
                        new KnownTable(
                                old.definition(),
                                old.cdc(),
                                old.masked(),
                                old.retiredAt() == CURRENT ? now : old.retiredAt()));
            }
        });
        for (NodeTable table : present) {
            KnownTable old = next.get(table.definition().id());
            boolean switchedOff = old != null && old.cdc() && !table.cdc();
            next.put(
                    table.definition().id(),
                    new KnownTable(
                            table.definition(),
                            table.cdc() || switchedOff,
                            masked(table, old),
                            old != null && switchedOff ? old.retiredAt() : CURRENT));
        }
        tables = next;
    }

    /** A drop takes the mask along, and leaves cells whose timestamps lie ahead. */
    private static Set<String> masked(NodeTable table, @Nullable KnownTable old) {
        Set<String> masked = new HashSet<>(old == null ? Set.of() : old.masked());
        masked.retainAll(
                table.definition().dropped().stream().map(DroppedColumn::name).toList());
        table.definition().columns().forEach(column -> masked.remove(column.name()));
        masked.addAll(table.masked());
        return masked;
    }

    public void store() throws IOException {
        if (!tables.equals(stored)) {
            file.write(json -> {
                ArrayNode list = json.putArray("tables");
                for (KnownTable table : tables.values()) {
                    ObjectNode entry = list.addObject().put("cdc", table.cdc()).put("retired_at_ms", table.retiredAt());
                    table.masked()
                            .forEach(column -> entry.withArrayProperty("masked").add(column));
                    entry.set("definition", DefinitionJson.toJson(table.definition()));
                }
            });
            stored = tables;
        }
    }
}
