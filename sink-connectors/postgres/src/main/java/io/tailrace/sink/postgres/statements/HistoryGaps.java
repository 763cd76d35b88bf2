package io.tailrace.sink.postgres.statements;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The two things that a history takes late: a version that was set aside, and a column that was erased and has returned. */
final class HistoryGaps {
    private HistoryGaps() {}

    /** It looks first, since a user's history may refuse any UPDATE. */
    static void fill(SqlSession session, PreparedTable stored, List<EncodedRow> rows) throws SQLException {
        KeyMatch keys = new KeyMatch(stored);
        CellMapping cells = new CellMapping(stored);
        String table = stored.relation().name();
        StringJoiner isGap = new StringJoiner(" OR ", "(", ")");
        isGap.add("(t." + EventColumn.CAUSE.column + " = '" + EventColumn.SET_ASIDE + "' AND b.c"
                + cells.indexOf(EventColumn.CAUSE.column) + " IS DISTINCT FROM '" + EventColumn.SET_ASIDE + "')");
        List<Column> written = stored.written();
        for (int i = 0; i < written.size(); i++) {
            if (stored.layout().exclusions().containsKey(written.get(i).name())) {
                isGap.add("(" + stored.valueOf(written.get(i)) + " IS NULL AND b.c" + (keys.width() + i)
                        + " IS NOT NULL)");
            }
        }
        String set = cells.assignments().entrySet().stream()
                .skip(keys.width())
                .map(value -> SqlNames.quote(value.getKey()) + " = " + value.getValue())
                .collect(joining(", "));
        for (Map.Entry<String, List<EncodedRow>> group : keys.byCondition(rows).entrySet()) {
            String batch = BatchSql.sql(cells.width());
            String where = " WHERE " + group.getKey() + " AND t." + SqlNames.ROW_VERSION + " = b.version AND " + isGap;
            Object[] arrays = BatchSql.arrays(group.getValue(), cells.width());
            if (!session.column("SELECT 1 FROM " + batch + ", " + table + " t" + where + " LIMIT 1", arrays)
                    .isEmpty()) {
                session.update("UPDATE " + table + " t SET " + set + " FROM " + batch + where, arrays);
            }
        }
    }
}
