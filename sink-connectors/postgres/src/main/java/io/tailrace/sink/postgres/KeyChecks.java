package io.tailrace.sink.postgres;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Harmless: two rows of Cassandra must not become one in silence. Most tables need none of these statements. */
final class KeyChecks {
    /** SQLSTATE for "cardinality violation", which Postgres raises itself if both rows are in one statement. */
    static final String COLLISION = "21000";

    /** In the class of bad data, and unused by Postgres. */
    static final String ROUNDED = "22T01";

    private final Session session;
    private final Stored stored;
    private final Deletes deletes;
    private final KeyMatch keys;
    private final String batch;
    private final String table;

    KeyChecks(Session session, Stored stored, Deletes deletes) {
        this.session = session;
        this.stored = stored;
        this.deletes = deletes;
        this.keys = new KeyMatch(stored);
        this.batch = Batch.sql(keys.width());
        this.table = stored.relation().name();
    }

    void before(List<EncodedRow> rows) throws SQLException {
        if (keys.mayRound() && finds(batch + " WHERE NOT (" + keys.isKept() + ")", rows)) {
            throw new SQLException("A key would be rounded", ROUNDED);
        }
        if (stored.hasSpelling() && stored.layout().form().lacksSpellings()) {
            spellOldRows(rows.stream().filter(row -> row.spelling() != null).toList());
        }
    }

    void after(List<EncodedRow> rows) throws SQLException {
        if (!keys.mayCollide()) {
            return;
        }
        Mode mode = stored.layout().mode();
        String counts = mode == Mode.HISTORY
                ? "t." + Names.ROW_VERSION + " = b.version"
                : deletes.noneSince(Boolean.toString(mode == Mode.SOFT_DELETE));
        for (Map.Entry<List<Boolean>, List<EncodedRow>> group :
                keys.byNulls(rows, EncodedRow::cells).entrySet()) {
            if (finds(
                    batch + ", " + table + " t WHERE " + keys.equal(group.getKey()) + " AND NOT (" + keys.same()
                            + ") AND " + counts,
                    group.getValue())) {
                throw new SQLException("Two keys are equal in Postgres", COLLISION);
            }
        }
    }

    /** A row that was written without its spelling is known by its version, which a replay brings again. */
    private void spellOldRows(List<EncodedRow> rows) throws SQLException {
        for (Map.Entry<List<Boolean>, List<EncodedRow>> group :
                keys.byNulls(rows, EncodedRow::cells).entrySet()) {
            String equal = keys.equal(group.getKey());
            String version = " AND t." + Names.ROW_VERSION + " = b.version";
            session.update(
                    "UPDATE " + table + " t SET " + Names.SPELLING + " = b.spelling FROM " + batch + " WHERE " + equal
                            + " AND t." + Names.SPELLING + " = " + keys.plainSpelling() + version
                            + " AND NOT EXISTS (SELECT FROM " + table + " t WHERE " + equal + " AND t." + Names.SPELLING
                            + " = b.spelling" + (stored.layout().mode() == Mode.HISTORY ? version : "") + ")",
                    Batch.arrays(group.getValue(), keys.width()));
        }
    }

    private boolean finds(String from, List<EncodedRow> rows) throws SQLException {
        return !session.column("SELECT 1 FROM " + from + " LIMIT 1", Batch.arrays(rows, keys.width()))
                .isEmpty();
    }
}
