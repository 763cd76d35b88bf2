package io.tailrace.sink.postgres.statements;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * The SQL that stores rows in one table.
 *
 * <p>Monotonic: a write must be no older than the row that is there, and newer than the last delete of its key. A history
 * takes each version once.
 */
public final class RowStatements {
    /** Rows that were in a user's table before the sink came may have none. */
    static final String HELD_VERSION = "coalesce(t." + SqlNames.ROW_VERSION + ", 0)";

    private static final String VERSION = SqlNames.ROW_VERSION;

    private final SqlSession session;
    private final PreparedTable stored;
    private final TableMode mode;
    private final String table;
    private final KeyMatch keys;
    private final String keyBatch;
    private final CellMapping cells;
    private final DeleteStatements deletes;

    public RowStatements(SqlSession session, PreparedTable stored) {
        this.session = session;
        this.stored = stored;
        this.mode = stored.mode();
        this.table = stored.name();
        this.keys = new KeyMatch(stored);
        this.keyBatch = BatchSql.sql(keys.width());
        this.cells = new CellMapping(stored);
        this.deletes = new DeleteStatements(session, stored);
    }

    /** Returns false, having written nothing, if a key comes twice or has a delete on record. It throws if a row is there. */
    public boolean storeNew(List<SinkEvent> events, RowEncoder encoder) throws SQLException {
        NavigableMap<byte[], SinkEvent> inLockOrder = new TreeMap<>(Arrays::compareUnsigned);
        for (SinkEvent event : events) {
            if (inLockOrder.put(encoder.keyHash(event), event) != null) {
                return false;
            }
        }
        // COPY computes and checks nothing.
        if (stored.hasSpelling()
                || stored.relation().isWide()
                || keys.mayRound()
                || deletes.hasAny(inLockOrder.keySet())) {
            return false;
        }
        CopyStatement.rows(session, table + " " + names(cells.assignments()), inLockOrder.values(), encoder);
        return true;
    }

    public void store(List<EncodedRow> unsorted) throws SQLException {
        if (unsorted.isEmpty()) {
            return;
        }
        // Rows are locked in the order of their hashes, so tasks that share the table's lock cannot deadlock.
        List<EncodedRow> rows = unsorted.stream()
                .sorted(Comparator.comparing(EncodedRow::keyHash, Arrays::compareUnsigned)
                        .thenComparingLong(row -> row.event().version()))
                .toList();
        checkKeysBefore(rows);
        Map<String, String> values = new LinkedHashMap<>(cells.assignments());
        if (stored.hasSpelling()) {
            values.put(SqlNames.SPELLING, keys.spelling());
        }
        int changed = session.update(
                "INSERT INTO " + table + " AS t " + names(values) + " SELECT " + String.join(", ", values.values())
                        + " FROM " + BatchSql.sql(cells.width()) + " WHERE "
                        + deletes.noneSince(values.getOrDefault(EventColumn.DELETED.column, "false")) + " ON CONFLICT "
                        + stored.keyNames() + " DO " + onConflict(),
                BatchSql.arrays(rows, cells.width()));
        checkKeysAfter(rows);
        if (mode == TableMode.HISTORY && changed < rows.size()) {
            fillGaps(rows);
        }
    }

    /** Harmless: two rows of Cassandra must not become one in silence. Most tables need none of these checks. */
    private void checkKeysBefore(List<EncodedRow> rows) throws SQLException {
        if (keys.mayRound() && session.hasRow(keyBatch + " WHERE NOT (" + keys.isKept() + ")", keys.arrays(rows))) {
            throw new SQLException("A key would be rounded", SqlFailure.KEY_ROUNDED);
        }
        if (stored.hasSpelling() && stored.layout().form().lacksSpellings()) {
            spellOldRows(rows.stream().filter(row -> row.spelling() != null).toList());
        }
    }

    private void checkKeysAfter(List<EncodedRow> rows) throws SQLException {
        if (!keys.mayCollide()) {
            return;
        }
        String counts = mode == TableMode.HISTORY
                ? "t." + VERSION + " = b.version"
                : deletes.noneSince(Boolean.toString(mode == TableMode.SOFT_DELETE));
        for (var group : keys.byEquality(rows, EncodedRow::cells).entrySet()) {
            String where = " WHERE " + group.getKey() + " AND NOT (" + keys.same() + ") AND " + counts;
            if (session.hasRow(keyBatch + ", " + table + " t" + where, keys.arrays(group.getValue()))) {
                throw new SQLException("Two keys are equal in Postgres", SqlFailure.KEY_COLLISION);
            }
        }
    }

    /** A row that was written without its spelling is known by its version, which a replay brings again. */
    private void spellOldRows(List<EncodedRow> rows) throws SQLException {
        for (var group : keys.byEquality(rows, EncodedRow::cells).entrySet()) {
            String equal = group.getKey();
            String version = " AND t." + VERSION + " = b.version";
            session.update(
                    "UPDATE " + table + " t SET " + SqlNames.SPELLING + " = b.spelling FROM " + keyBatch + " WHERE "
                            + equal
                            + " AND t." + SqlNames.SPELLING + " = " + keys.plainSpelling() + version
                            + " AND NOT EXISTS (SELECT FROM " + table + " t WHERE " + equal + " AND t."
                            + SqlNames.SPELLING
                            + " = b.spelling" + (mode == TableMode.HISTORY ? version : "") + ")",
                    keys.arrays(group.getValue()));
        }
    }

    /** A replay may bring a row's version again with other columns. */
    private String onConflict() {
        if (mode == TableMode.HISTORY) {
            return "NOTHING";
        }
        List<String> changing = cells.changing();
        String spells =
                keys.isRespelled() ? ", @ = coalesce(nullif(t.@, ''), excluded.@)".replace("@", SqlNames.SPELLING) : "";
        return changing.stream()
                        .map(column -> column + " = excluded." + column)
                        .collect(joining(", ", "UPDATE SET ", spells))
                + " WHERE " + HELD_VERSION + " < excluded." + VERSION + " OR (t." + VERSION + " = excluded." + VERSION
                + " AND " + row("t.", changing) + " <> "
                + row("excluded.", changing) + ")";
    }

    private static String row(String alias, List<String> columns) {
        return columns.stream().map(column -> alias + column).collect(joining(", ", "ROW(", ")::text"));
    }

    private static String names(Map<String, String> values) {
        return values.keySet().stream().map(SqlNames::quote).collect(joining(", ", "(", ")"));
    }

    /**
     * A history takes two things late: a version that was set aside, and a column that was erased and has returned. It looks
     * first, since a user's history may refuse any UPDATE.
     */
    private void fillGaps(List<EncodedRow> rows) throws SQLException {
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
            if (session.hasRow(batch + ", " + table + " t" + where, arrays)) {
                session.update("UPDATE " + table + " t SET " + set + " FROM " + batch + where, arrays);
            }
        }
    }
}
