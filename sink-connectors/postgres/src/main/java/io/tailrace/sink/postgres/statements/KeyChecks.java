package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import java.sql.SQLException;
import java.util.List;

/** Harmless: two rows of Cassandra must not become one in silence. Most tables need none of these statements. */
public final class KeyChecks {
    private final SqlSession session;
    private final PreparedTable stored;
    private final DeleteStatements deletes;
    private final KeyMatch keys;
    private final String batch;
    private final String table;

    KeyChecks(SqlSession session, PreparedTable stored, DeleteStatements deletes) {
        this.session = session;
        this.stored = stored;
        this.deletes = deletes;
        this.keys = new KeyMatch(stored);
        this.batch = BatchSql.sql(keys.width());
        this.table = stored.name();
    }

    void before(List<EncodedRow> rows) throws SQLException {
        if (keys.mayRound() && session.hasRow(batch + " WHERE NOT (" + keys.isKept() + ")", keys.arrays(rows))) {
            throw new SQLException("A key would be rounded", SqlFailure.KEY_ROUNDED);
        }
        if (stored.hasSpelling() && stored.layout().form().lacksSpellings()) {
            spellOldRows(rows.stream().filter(row -> row.spelling() != null).toList());
        }
    }

    void after(List<EncodedRow> rows) throws SQLException {
        if (!keys.mayCollide()) {
            return;
        }
        TableMode mode = stored.mode();
        String counts = mode == TableMode.HISTORY
                ? "t." + SqlNames.ROW_VERSION + " = b.version"
                : deletes.noneSince(Boolean.toString(mode == TableMode.SOFT_DELETE));
        for (var group : keys.byEquality(rows, EncodedRow::cells).entrySet()) {
            String where = " WHERE " + group.getKey() + " AND NOT (" + keys.same() + ") AND " + counts;
            if (session.hasRow(batch + ", " + table + " t" + where, keys.arrays(group.getValue()))) {
                throw new SQLException("Two keys are equal in Postgres", SqlFailure.KEY_COLLISION);
            }
        }
    }

    /** A row that was written without its spelling is known by its version, which a replay brings again. */
    private void spellOldRows(List<EncodedRow> rows) throws SQLException {
        for (var group : keys.byEquality(rows, EncodedRow::cells).entrySet()) {
            String equal = group.getKey();
            String version = " AND t." + SqlNames.ROW_VERSION + " = b.version";
            session.update(
                    "UPDATE " + table + " t SET " + SqlNames.SPELLING + " = b.spelling FROM " + batch + " WHERE "
                            + equal
                            + " AND t." + SqlNames.SPELLING + " = " + keys.plainSpelling() + version
                            + " AND NOT EXISTS (SELECT FROM " + table + " t WHERE " + equal + " AND t."
                            + SqlNames.SPELLING
                            + " = b.spelling" + (stored.mode() == TableMode.HISTORY ? version : "") + ")",
                    keys.arrays(group.getValue()));
        }
    }
}
