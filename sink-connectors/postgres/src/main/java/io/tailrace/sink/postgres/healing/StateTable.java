package io.tailrace.sink.postgres.healing;

import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The table in which a role's sinks keep their positions and set-aside rows. It lies in the schema {@code tailrace} if the
 * role may make it there, and otherwise in any schema where it may, so it needs no permission beyond those for rows.
 */
public record StateTable(SqlSession session, String table) {
    public static final String NO_SCHEMA = "the role may create tables in no schema. Grant it USAGE and CREATE on one";

    private static final String FORMAT = "format 1";
    private static final String HOME = "tailrace";

    /** Only the role's own, since anyone's table could run a trigger with the role's permissions. */
    private static final String FIND = """
            SELECT nspname, coalesce(obj_description(c.oid, 'pg_class'), '') FROM pg_class c
            JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relname = ? AND pg_get_userbyid(relowner) = current_user AND relpersistence = 'p'
              AND has_schema_privilege(n.oid, 'USAGE') ORDER BY 1
            """;

    private static final String OPEN_SCHEMAS = """
            SELECT nspname FROM pg_namespace n
            WHERE has_schema_privilege(n.oid, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE')
              AND NOT starts_with(nspname, 'pg_') AND nspname <> 'information_schema'
            ORDER BY nspname <> ?, nspname = 'public', nspname
            """;

    private static final String MAY_MAKE_HOME = "SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE')"
            + " AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ?)";

    /** Starts a transaction. It looks for the table each time, since someone may have dropped it. */
    public static StateTable open(SqlSession session) throws SQLException {
        String name = SqlNames.records(session.begin());
        List<List<String>> found = session.rows(FIND, name);
        if (found.isEmpty()) {
            lockHome(session);
            if (session.rows(FIND, name).isEmpty()) {
                create(session, name);
            }
            session.commit();
            return open(session);
        }
        String table = SqlNames.quote(found.get(0).get(0)) + "." + SqlNames.quote(name);
        String format = found.get(0).get(1);
        // A dump may leave comments out.
        if (format.startsWith("format ") && !format.equals(FORMAT)) {
            throw new ConnectException(table + " has " + format + ", and this sink knows only 1. Upgrade the sink.");
        }
        return new StateTable(session, table);
    }

    /** Whether {@link #open} would find the table or make it. It changes nothing. */
    public static boolean canBeKept(SqlSession session) throws SQLException {
        return !session.rows(FIND, SqlNames.records(session.begin())).isEmpty()
                || !session.column(MAY_MAKE_HOME, HOME).isEmpty()
                || !session.column(OPEN_SCHEMAS, HOME).isEmpty();
    }

    public Map<String, String> read(Collection<String> keys) throws SQLException {
        Object wanted = keys.toArray(String[]::new);
        Map<String, String> values = new HashMap<>();
        session.rows("SELECT key, value FROM " + table + " WHERE key = ANY (?::text[])", wanted)
                .forEach(row -> values.put(row.get(0), row.get(1)));
        return values;
    }

    /** Ends the transaction. */
    public boolean replace(String key, @Nullable String expected, @Nullable String value) throws SQLException {
        int changed;
        if (expected == null) {
            changed = value == null
                    ? 1 - read(List.of(key)).size()
                    : session.update("INSERT INTO " + table + " VALUES (?, ?) ON CONFLICT DO NOTHING", key, value);
        } else {
            changed = value == null
                    ? session.update("DELETE FROM " + table + " WHERE key = ? AND value = ?", key, expected)
                    : session.update(
                            "UPDATE " + table + " SET value = ? WHERE key = ? AND value = ?", value, key, expected);
        }
        session.commit();
        return changed == 1;
    }

    /** One task at a time makes the sinks' own tables. */
    static void lockHome(SqlSession session) throws SQLException {
        session.lock(LayoutCatalog.lockId(SqlNames.quote(HOME)), true);
    }

    static void maybeMakeHome(SqlSession session) throws SQLException {
        if (!session.column(MAY_MAKE_HOME, HOME).isEmpty()) {
            session.define("CREATE SCHEMA " + HOME);
        }
    }

    private static void create(SqlSession session, String name) throws SQLException {
        maybeMakeHome(session);
        List<String> schemas = session.column(OPEN_SCHEMAS, HOME);
        if (schemas.isEmpty()) {
            throw new SQLException("permission denied: " + NO_SCHEMA, "42501");
        }
        String table = SqlNames.quote(schemas.get(0)) + "." + SqlNames.quote(name);
        session.define("CREATE TABLE " + table + " (key text COLLATE \"C\" PRIMARY KEY, value text NOT NULL)");
        session.define("COMMENT ON TABLE " + table + " IS '" + FORMAT + "'");
    }
}
