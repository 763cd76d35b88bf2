package io.tailrace.agent.tables;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.config.CaptureFilter;
import io.tailrace.core.tables.TableDefinition;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table whose capture is asked for.
 *
 * @param definition with its excluded columns marked
 * @param obstacle why it cannot be captured, with the remedy; null if it can
 */
public record SelectedTable(
        TableDefinition definition,
        Set<String> masked,
        @Nullable String obstacle) {
    /** With what its own schema puts in the way. */
    static SelectedTable of(TableDefinition table, Set<String> masked, boolean durableWrites, CaptureFilter filter) {
        TableDefinition definition = filter.apply(table, masked);
        List<String> maskedKeys = filter.maskedKeys(table, masked);
        List<String> excludedKeys = filter.excludedKeys(table);
        String obstacle = definition.unsupported().orElse(null);
        if (!maskedKeys.isEmpty()) {
            obstacle = "its key columns " + maskedKeys + " are masked, and every event would show them in clear."
                    + " Drop the mask, or name them in " + AgentSettings.COLUMN_UNMASK + ".";
        } else if (!excludedKeys.isEmpty()) {
            obstacle = AgentSettings.COLUMN_EXCLUDE + " matches its key columns " + excludedKeys
                    + ", which every event would show. Narrow the pattern, or exclude the table.";
        } else if (!durableWrites) {
            obstacle = "keyspace " + table.name().keyspace()
                    + " has durable_writes = false, so its writes bypass the commit log. Set it to true.";
        }
        return new SelectedTable(definition, masked, obstacle);
    }

    public SelectedTable withObstacle(@Nullable String other) {
        return new SelectedTable(definition, masked, other);
    }
}
