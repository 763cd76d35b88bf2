package io.tailrace.sink.postgres.healing;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps each table's {@link IncarnationRecord}. It is asked every few seconds, so one query tells it that nothing has changed. */
public final class Incarnations {
    /** From the catalog alone, which takes no lock on the table. A crash empties an unlogged one. */
    private static final String FILES = """
            WITH RECURSIVE part(id) AS (SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN part ON inhparent = id)
            SELECT concat_ws(':', oid, relfilenode, CASE WHEN relpersistence = 'u' THEN pg_postmaster_start_time() END)
            FROM pg_class JOIN part ON oid = id ORDER BY oid
            """;

    /** @param digest of all that the incarnation was derived from */
    private record Seen(String records, long oid, String digest, String incarnation) {}

    private final PostgresSettings settings;
    private final Map<TargetTable, Seen> seen = new HashMap<>();

    public Incarnations(PostgresSettings settings) {
        this.settings = settings;
    }

    /** Empty if there is no table. */
    public Optional<String> of(SqlSession session, TargetTable target) throws SQLException {
        Seen last = seen.get(target);
        if (last != null && isUnchanged(session, target, last)) {
            return Optional.of(last.incarnation());
        }
        seen.remove(target);
        while (true) {
            StateTable records = StateTable.open(session);
            session.rollback();
            // Or another task's new column could be seen in the layout and not in the table, and pass for a lost one.
            session.beginSnapshot();
            Relation relation = Relation.read(session, target);
            if (relation == null || relation.lacksItsView()) {
                return Optional.empty();
            }
            PreparedTable stored = new LayoutCatalog(session, target).peek(relation);
            if (stored != null
                    && !settings.addsColumns()
                    && !stored.asItStands().equals(stored.layout())) {
                session.rollback();
                noteDroppedColumns(session, new LayoutCatalog(session, target));
                continue;
            }
            String text = records.read(List.of(keyOf(target))).get(keyOf(target));
            IncarnationRecord held = text == null ? null : IncarnationRecord.parse(text);
            IncarnationRecord next = IncarnationRecord.after(
                    held,
                    Set.copyOf(session.column(FILES, relation.oid())),
                    relation.keyColumns(),
                    stored == null ? Map.of() : IncarnationRecord.columnsOf(stored),
                    settings);
            if (next.equals(held)) {
                if (stored != null) {
                    String digest = digest(session, target, records.table(), relation.oid());
                    seen.put(target, new Seen(records.table(), relation.oid(), digest, next.incarnation()));
                }
                return Optional.of(next.incarnation());
            }
            session.rollback();
            if (StateTable.open(session).replace(keyOf(target), text, next.json())) {
                return Optional.of(next.incarnation());
            }
        }
    }

    /** With no write to do it, or they would come back if the table had to be made again. */
    private static void noteDroppedColumns(SqlSession session, LayoutCatalog catalog) throws SQLException {
        Relation relation = catalog.lockAndRead();
        PreparedTable stored = relation == null ? null : catalog.peek(relation);
        if (stored != null) {
            catalog.save(stored.asItStands(), stored.relation());
        }
        session.commit();
    }

    private static boolean isUnchanged(SqlSession session, TargetTable target, Seen last) throws SQLException {
        try {
            session.begin();
            return digest(session, target, last.records(), last.oid()).equals(last.digest());
        } catch (SQLException e) {
            if (!new SqlFailure(e).isChangedTable()) {
                throw e;
            }
            session.rollback();
            return false;
        }
    }

    private static String digest(SqlSession session, TargetTable target, String records, long oid) throws SQLException {
        return session.column(
                        "SELECT md5(ROW((SELECT value FROM " + records + " WHERE key = ?), (SELECT revision FROM "
                                + target.sibling(LayoutCatalog.LAYOUTS)
                                + " WHERE table_name = ?), to_regclass(?)::oid, "
                                + Relation.FINGERPRINT + ", ARRAY(" + FILES + "))::text)",
                        keyOf(target),
                        target.table(),
                        target.quoted(),
                        oid,
                        oid)
                .get(0);
    }

    private static String keyOf(TargetTable target) {
        return "postgres.table." + Hashes.hex(target.quoted(), 64);
    }
}
