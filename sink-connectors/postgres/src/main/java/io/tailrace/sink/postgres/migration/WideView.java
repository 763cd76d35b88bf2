package io.tailrace.sink.postgres.migration;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The view that has the name of a table with an {@code Overflow}, and shows its rows whole. */
final class WideView {
    private static final String COLUMNS =
            "SELECT attname FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 ORDER BY attnum";

    private static final String READERS = """
            SELECT DISTINCT CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
            FROM pg_class, aclexplode(relacl) WHERE oid = ?::oid AND privilege_type = 'SELECT' AND grantee <> relowner
            """;

    private WideView() {}

    static void drop(SqlSession session, TargetTable target, Relation relation) throws SQLException {
        if (relation.view() != 0) {
            session.define("DROP VIEW " + target.quoted());
        }
    }

    /** It reads with the reader's permissions, so it shows no more than the table would. */
    static void refresh(SqlSession session, PreparedTable stored) throws SQLException {
        Relation relation = stored.relation();
        String view = stored.target().quoted();
        if (!relation.isWide()) {
            return;
        }
        Map<String, String> values = new LinkedHashMap<>();
        // A view that is replaced must keep the order of its columns.
        session.column(COLUMNS, relation.view()).forEach(name -> values.put(name, "t." + SqlNames.quote(name)));
        relation.columns().keySet().forEach(name -> values.put(name, "t." + SqlNames.quote(name)));
        values.remove(SqlNames.OVERFLOW);
        stored.written().forEach(column -> values.put(column.target(), stored.valueOf(column)));
        session.define("CREATE OR REPLACE VIEW " + view + " WITH (security_invoker) AS SELECT "
                + values.entrySet().stream()
                        .map(value -> value.getValue() + " AS " + SqlNames.quote(value.getKey()))
                        .collect(joining(", "))
                + " FROM " + relation.name() + " t");
        for (String reader : session.column(READERS, relation.oid())) {
            session.define("GRANT SELECT ON " + view + " TO " + reader);
        }
    }
}
