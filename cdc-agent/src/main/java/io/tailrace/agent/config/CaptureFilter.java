package io.tailrace.agent.config;

import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which CDC tables are captured, and which of their columns. An empty include list includes all; exclusion wins.
 *
 * @param unmasked the masked columns that are treated like any other
 */
public record CaptureFilter(
        List<Pattern> tables,
        List<Pattern> notTables,
        List<Pattern> columns,
        List<Pattern> notColumns,
        List<Pattern> unmasked) {

    public boolean includes(TableName table) {
        return passes(table.toString(), tables, notTables);
    }

    /** The definition with its excluded columns marked. Dropped ones count, since the backlog may hold their values. */
    public TableDefinition apply(TableDefinition table, Set<String> masked) {
        return table.excluding(Stream.concat(
                        table.columns().stream()
                                .filter(column -> !column.isKey())
                                .map(Column::name),
                        table.dropped().stream().map(DroppedColumn::name))
                .filter(column ->
                        !passes(table.name() + "." + column, columns, notColumns) || staysMasked(table, column, masked))
                .collect(Collectors.toSet()));
    }

    /** The key columns that the exclude list names. No event can do without them. */
    public List<String> excludedKeys(TableDefinition table) {
        return table.primaryKey().stream()
                .map(Column::name)
                .filter(column -> matches(table.name() + "." + column, notColumns))
                .toList();
    }

    /** The key columns that are masked. */
    public List<String> maskedKeys(TableDefinition table, Set<String> masked) {
        return table.primaryKey().stream()
                .map(Column::name)
                .filter(column -> staysMasked(table, column, masked))
                .toList();
    }

    /** The patterns of the exclude list that match no column of these tables, as when one is misspelt. */
    public List<Pattern> unusedExclusions(List<TableDefinition> tables) {
        return notColumns.stream()
                .filter(pattern -> tables.stream()
                        .noneMatch(table -> table.columns().stream()
                                .anyMatch(column -> pattern.matcher(table.name() + "." + column.name())
                                        .matches())))
                .toList();
    }

    private boolean staysMasked(TableDefinition table, String column, Set<String> masked) {
        return masked.contains(column) && !matches(table.name() + "." + column, unmasked);
    }

    private static boolean passes(String name, List<Pattern> include, List<Pattern> exclude) {
        return (include.isEmpty() || matches(name, include)) && !matches(name, exclude);
    }

    private static boolean matches(String name, List<Pattern> patterns) {
        return patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
    }
}
