package io.tailrace.admin.status;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import java.util.List;

/**
 * A column, for people to read.
 *
 * @param kind partition_key, clustering, static or regular
 * @param excluded whether its values stay on the nodes, as those of a masked column do
 */
public record ColumnInfo(String name, String type, String kind, boolean excluded) {
    public static List<ColumnInfo> allOf(TableDefinition table) {
        List<Column> visible = table.visibleColumns();
        return table.columns().stream()
                .map(column -> new ColumnInfo(
                        column.name(), column.type().toCql(), column.kind().label(), !visible.contains(column)))
                .toList();
    }
}
