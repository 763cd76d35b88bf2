package io.tailrace.sink.postgres.healing;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.postgres.catalog.BlockRange;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import io.tailrace.sink.postgres.statements.BatchSql;
import io.tailrace.sink.postgres.statements.EncodedRow;
import io.tailrace.sink.postgres.statements.KeyMatch;
import io.tailrace.sink.postgres.statements.RowEncoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists and removes the rows that the sink wrote to a mirror. An address is a JSON array of the key's texts. */
public final class SweepStatements {
    private final SqlSession session;
    private final TargetTable target;
    private final PreparedTable stored;
    private final KeyMatch keys;
    private final String table;
    private final String address;

    public SweepStatements(SqlSession session, TargetTable target, PreparedTable stored) {
        this.session = session;
        this.target = target;
        this.stored = stored;
        this.keys = new KeyMatch(stored);
        this.table = stored.relation().name();
        // Only an exact spelling, so that a row keeps its address when its table gains the column.
        String spelling =
                "CASE WHEN starts_with(t." + SqlNames.SPELLING + ", '[') THEN t." + SqlNames.SPELLING + " END";
        this.address = stored.layout().key().stream()
                .map(column -> "t." + column.quoted() + "::text COLLATE \"C\", ")
                .collect(joining("", "to_jsonb(ARRAY[", (stored.hasSpelling() ? spelling : "NULL") + "])::text"));
    }

    public List<String> addresses(List<SinkEvent> events) throws SQLException {
        IdentityHashMap<RowShape, Boolean> isCurrent = new IdentityHashMap<>();
        RowEncoder encoder = new RowEncoder(target, stored, events.get(0).shape());
        List<EncodedRow> rows = new ArrayList<>();
        for (SinkEvent event : events) {
            try {
                if (isCurrent.computeIfAbsent(event.shape(), stored.layout()::hasKeyOf)) {
                    rows.add(encoder.toDelete(event));
                }
            } catch (RejectedRowException keyDoesNotFit) {
                // Then the table has no row with that key.
            }
        }
        List<String> found = new ArrayList<>();
        for (Map.Entry<String, List<EncodedRow>> group : keys.byCondition(rows).entrySet()) {
            find(group.getKey(), group.getValue(), found);
        }
        return found;
    }

    public List<TargetStore.Row> page(BlockRange blocks) throws SQLException {
        return session
                .rows("SELECT " + address + ", t." + SqlNames.ROW_VERSION + " FROM " + table + " t WHERE "
                        + blocks.condition() + " AND t." + SqlNames.ROW_VERSION + " > 0")
                .stream()
                .map(row -> new TargetStore.Row(row.get(0), Long.parseLong(row.get(1))))
                .toList();
    }

    public void remove(List<TargetStore.Row> rows) throws SQLException {
        // The table may have been given another key since they were listed.
        List<TargetStore.Row> fitting = rows.stream()
                .filter(row -> cells(row).size() == keys.width() + 1)
                .toList();
        for (Map.Entry<List<Boolean>, List<TargetStore.Row>> group :
                keys.byNulls(fitting, SweepStatements::cells).entrySet()) {
            List<TargetStore.Row> alike = group.getValue();
            List<List<@Nullable String>> cells =
                    alike.stream().map(SweepStatements::cells).toList();
            List<Object> arrays = new ArrayList<>();
            arrays.add(alike.stream().map(TargetStore.Row::address).toArray(String[]::new));
            arrays.add(alike.stream().mapToLong(TargetStore.Row::version).toArray());
            StringBuilder names = new StringBuilder("address, version");
            for (int i = 0; i < keys.width(); i++) {
                int part = i;
                arrays.add(cells.stream().map(key -> key.get(part)).toArray(String[]::new));
                names.append(", c").append(i);
            }
            session.update(
                    "DELETE FROM " + table + " t USING unnest(?::text[], ?::bigint[]"
                            + ", ?::text[]".repeat(keys.width())
                            + ") b(" + names + ") WHERE " + keys.equal(group.getKey()) + " AND " + address
                            + " = b.address AND t." + SqlNames.ROW_VERSION + " = b.version",
                    arrays.toArray());
        }
    }

    /** Halves a batch until a key that does not fit a user's column is alone. */
    private void find(String condition, List<EncodedRow> rows, List<String> found) throws SQLException {
        try {
            found.addAll(session.column(
                    "SELECT " + address + " FROM " + BatchSql.sql(keys.width()) + ", " + table + " t WHERE "
                            + condition,
                    BatchSql.arrays(rows, keys.width())));
        } catch (SQLException e) {
            if (!new SqlFailure(e).isAboutAValue()) {
                throw e;
            }
            session.rollback();
            session.begin();
            if (rows.size() > 1) {
                find(condition, rows.subList(0, rows.size() / 2), found);
                find(condition, rows.subList(rows.size() / 2, rows.size()), found);
            }
        }
    }

    private static List<@Nullable String> cells(TargetStore.Row row) {
        List<@Nullable String> cells = new ArrayList<>();
        JsonRows.parseOrMissing(row.address()).forEach(cell -> cells.add(cell.textValue()));
        return cells;
    }
}
