package io.tailrace.sink.postgres.healing;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore.Row;
import io.tailrace.sink.postgres.catalog.BlockRange;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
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

    private final PreparedTable stored;
    private final KeyMatch keys;
    private final String table;
    private final String address;

    public SweepStatements(SqlSession session, PreparedTable stored) {
        this.session = session;

        this.stored = stored;
        this.keys = new KeyMatch(stored);
        this.table = stored.name();
        // Only an exact spelling, so that a row keeps its address when its table gains the column.
        String spelling =
                "CASE WHEN starts_with(t." + SqlNames.SPELLING + ", '[') THEN t." + SqlNames.SPELLING + " END";
        this.address = stored.layout().key().stream()
                .map(column -> "t." + column.quoted() + "::text COLLATE \"C\", ")
                .collect(joining("", "to_jsonb(ARRAY[", (stored.hasSpelling() ? spelling : "NULL") + "])::text"));
    }

    public List<String> addresses(List<SinkEvent> events) throws SQLException {
        IdentityHashMap<RowShape, Boolean> isCurrent = new IdentityHashMap<>();
        RowEncoder encoder = new RowEncoder(stored, events.get(0).shape());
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

    public List<BlockRange> blocks() throws SQLException {
        return BlockRange.of(session, stored.relation());
    }

    public List<Row> page(BlockRange blocks) throws SQLException {
        return session
                .rows("SELECT " + address + ", t." + SqlNames.ROW_VERSION + " FROM " + table + " t WHERE "
                        + blocks.condition() + " AND t." + SqlNames.ROW_VERSION + " > 0")
                .stream()
                .map(row -> new Row(row.get(0), Long.parseLong(row.get(1))))
                .toList();
    }

    /** Ends the transaction, and returns the rows that it has looked for. */
    public List<Row> remove(List<Row> rows) throws SQLException {
        // Alone, as any delete is, so that it cannot deadlock with a task that stores rows.
        if (!new LayoutCatalog(session, stored.target()).lockAt(stored, true)) {
            throw new TableBlockedException(stored.target().quoted() + " is being changed.");
        }
        // The table may have been given another key since they were listed.
        List<Row> fitting = rows.stream()
                .filter(row -> cells(row).size() == keys.width() + 1)
                .toList();
        for (var group : keys.byEquality(fitting, SweepStatements::cells).entrySet()) {
            List<Row> alike = group.getValue();
            List<List<@Nullable String>> cells =
                    alike.stream().map(SweepStatements::cells).toList();
            List<Object> arrays = new ArrayList<>();
            arrays.add(alike.stream().map(Row::address).toArray(String[]::new));
            arrays.add(alike.stream().mapToLong(Row::version).toArray());
            StringBuilder names = new StringBuilder("address, version");
            for (int i = 0; i < keys.width(); i++) {
                int part = i;
                arrays.add(cells.stream().map(key -> key.get(part)).toArray(String[]::new));
                names.append(", c").append(i);
            }
            session.update(
                    "DELETE FROM " + table + " t USING unnest(?::text[], ?::bigint[]"
                            + ", ?::text[]".repeat(keys.width())
                            + ") b(" + names + ") WHERE " + group.getKey() + " AND " + address
                            + " = b.address AND t." + SqlNames.ROW_VERSION + " = b.version",
                    arrays.toArray());
        }
        session.commit();
        return fitting;
    }

    /** Halves a batch until a key that does not fit a user's column is alone. */
    private void find(String condition, List<EncodedRow> rows, List<String> found) throws SQLException {
        try {
            found.addAll(session.column(
                    "SELECT " + address + " FROM " + BatchSql.sql(keys.width()) + ", " + table + " t WHERE "
                            + condition,
                    keys.arrays(rows)));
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

    private static List<@Nullable String> cells(Row row) {
        List<@Nullable String> cells = new ArrayList<>();
        JsonRows.parseOrMissing(row.address()).forEach(cell -> cells.add(cell.textValue()));
        return cells;
    }
}
