package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.postgres.catalog.Overflow;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Erases a column that has left capture, as a masked one does, from a table that keeps old rows. A plain mirror needs none
 * of this, since each of its rows is written again. Row versions say whether the column left or returned last.
 */
final class ExcludedColumns {
    private ExcludedColumns() {}

    /** The CQL names whose exclusion the events start or end. */
    static List<String> changedBy(TableRequirement required, TargetLayout layout) {
        if (!layout.hasKeyOf(required.shape())) {
            return List.of();
        }
        Stream<String> leaving = required.shape().excluded().stream().filter(name -> !layout.excludes(name));
        Stream<String> returning =
                required.shape().values().stream().map(SourceColumn::name).filter(layout::excludes);
        return Stream.concat(leaving, returning)
                .filter(name -> {
                    TargetLayout.Exclusion known = layout.exclusions().get(name);
                    return known == null || known.since() < required.version();
                })
                .toList();
    }

    static TargetLayout follow(SqlSession session, PreparedTable stored, TableRequirement required)
            throws SQLException {
        TargetLayout layout = stored.layout();
        Map<String, TargetLayout.Exclusion> exclusions = new HashMap<>(layout.exclusions());
        for (String name : changedBy(required, layout)) {
            exclusions.put(
                    name,
                    layout.excludes(name)
                            ? new TargetLayout.Exclusion(false, required.version())
                            : erase(session, stored, name, required.version()));
        }
        return layout.with(Map.copyOf(exclusions));
    }

    private static TargetLayout.Exclusion erase(SqlSession session, PreparedTable stored, String name, long version)
            throws SQLException {
        String table = stored.name();
        List<Column> columns = stored.written().stream()
                .filter(column -> column.name().equals(name))
                .toList();
        long lastValue = Long.MIN_VALUE;
        for (Column column : columns) {
            String found = session.slowly(() -> session.column("SELECT coalesce(max(" + SqlNames.ROW_VERSION
                            + "), 0) FROM " + table + " t WHERE " + stored.valueOf(column) + " IS NOT NULL"))
                    .get(0);
            lastValue = Math.max(lastValue, Long.parseLong(found));
        }
        if (lastValue > version) {
            return new TargetLayout.Exclusion(false, lastValue);
        }
        for (Column column : columns) {
            session.define(
                    stored.overflows(column)
                            ? Overflow.remove(table, column.target())
                            : "UPDATE " + table + " SET " + column.quoted() + " = NULL WHERE " + column.quoted()
                                    + " IS NOT NULL AND " + SqlNames.ROW_VERSION + " > 0");
        }
        return new TargetLayout.Exclusion(true, version);
    }
}
