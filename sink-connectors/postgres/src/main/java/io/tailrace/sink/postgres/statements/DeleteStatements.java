package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The SQL that deletes rows, and the record of deletes that keeps an older event from bringing one back. */
public record DeleteStatements(SqlSession session, PreparedTable stored) {
    /** Each batch of deletes forgets up to this many more than it remembers, so the record of them stays bounded. */
    private static final int EXTRA_FORGOTTEN = 1000;

    boolean hasAny(Collection<byte[]> keyHashes) throws SQLException {
        Object hashes = keyHashes.toArray(byte[][]::new);
        return session.hasRow(deletes() + " WHERE key_hash = ANY (?::bytea[])", hashes);
    }

    /**
     * Of a row of the batch.
     *
     * @param isMarked in SQL: the values of a soft-deleted row come with the version of its delete, as its tombstone does
     */
    String noneSince(String isMarked) {
        return stored.mode() == TableMode.HISTORY
                ? "true"
                : "NOT EXISTS (SELECT FROM " + deletes() + " d WHERE d.key_hash = b.hash AND d.row_version >= b.version"
                        + " AND NOT (d.row_version = b.version AND " + isMarked + "))";
    }

    /** @param soft whether the rows stay, with a mark */
    public void apply(List<EncodedRow> rows, boolean soft, Duration retention) throws SQLException {
        for (boolean isBySelection : List.of(false, true)) {
            apply(
                    rows.stream()
                            .filter(row -> row.event().isBySelection() == isBySelection)
                            .toList(),
                    soft,
                    isBySelection,
                    retention);
        }
    }

    /** A selection's delete takes away its own version too, and leaves that version free to come back under other rules. */
    private void apply(List<EncodedRow> rows, boolean soft, boolean isBySelection, Duration retention)
            throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        KeyMatch keys = new KeyMatch(stored);
        String table = stored.name();
        String action = soft
                ? "UPDATE " + table + " t SET " + EventColumn.DELETED.column + " = true, " + SqlNames.ROW_VERSION
                        + " = b.version FROM "
                : "DELETE FROM " + table + " t USING ";
        for (Map.Entry<String, List<EncodedRow>> group : keys.byCondition(rows).entrySet()) {
            session.update(
                    action + BatchSql.sql(keys.width()) + " WHERE " + group.getKey() + " AND "
                            + RowStatements.HELD_VERSION + (soft && !isBySelection ? " <" : " <=") + " b.version",
                    keys.arrays(group.getValue()));
        }
        session.update(
                "INSERT INTO " + deletes() + " AS d SELECT b.hash, b.version - " + (isBySelection ? 1 : 0)
                        + ", now() + interval '" + retention.toMillis()
                        + " milliseconds' FROM " + BatchSql.sql(0) + " ON CONFLICT (key_hash) DO UPDATE"
                        + " SET row_version = greatest(d.row_version, excluded.row_version),"
                        + " forget_at = greatest(d.forget_at, excluded.forget_at)",
                BatchSql.arrays(rows, 0));
    }

    /** It locks rows of other tables' deletes, so it must come last in its transaction, and it never waits. */
    public void forgetOld(int justRemembered) throws SQLException {
        session.update(
                "DELETE FROM " + deletes() + " WHERE key_hash = ANY (ARRAY(SELECT key_hash FROM " + deletes()
                        + " WHERE forget_at < now() ORDER BY forget_at LIMIT ? FOR UPDATE SKIP LOCKED))",
                justRemembered + EXTRA_FORGOTTEN);
    }

    private String deletes() {
        return stored.target().sibling(LayoutCatalog.DELETES);
    }
}
