package io.tailrace.sink.postgres.healing;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table behind the view {@code tailrace.watermarks}. It has a row for each target table, which also names that table's file.
 * So a watermark stops counting the moment that its table is dropped, emptied or replaced, before any task has noticed.
 */
public final class WatermarkTable {
    private static final String TABLE = "tailrace.__tailrace_watermarks";
    private static final String FORMAT = "format 1";

    /** Anyone's table could run a trigger with the role's permissions, so its owner must have those already, or the database. */
    private static final String FIND = """
            SELECT coalesce(obj_description(c.oid, 'pg_class'), ''),
              (pg_has_role(relowner, current_user, 'MEMBER') OR relowner = datdba)::text
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_database ON datname = current_database()
            WHERE nspname = 'tailrace' AND relname = '__tailrace_watermarks'
            """;

    /** Of the row {@code w}. A wide table lies behind a view, under another name. */
    private static final String FILE = """
            (SELECT concat_ws(':', c.oid, relfilenode,
              (SELECT sum(part.relfilenode::bigint) FROM pg_inherits JOIN pg_class part ON part.oid = inhrelid WHERE inhparent = c.oid))
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = w.target_schema::name AND relname IN (w.target_table::name, w.storage_table::name)
              AND relkind IN ('r', 'p') LIMIT 1)""";

    private static final List<String> DEFINITIONS = List.of(
            """
            CREATE TABLE %s (keyspace_name text, table_name text, target_schema text, target_table text,
              storage_table text NOT NULL, connector text NOT NULL, file text, complete_until timestamptz,
              PRIMARY KEY (keyspace_name, table_name, target_schema, target_table)) WITH (fillfactor = 30)""".formatted(TABLE),
            "COMMENT ON TABLE " + TABLE + " IS '" + FORMAT + "'",
            """
            CREATE OR REPLACE VIEW tailrace.watermarks_by_target AS
            SELECT keyspace_name, table_name, nullif(target_schema, '') AS target_schema, nullif(target_table, '') AS target_table,
              CASE WHEN file IS NOT DISTINCT FROM present THEN complete_until END AS complete_until
            FROM %s w, LATERAL (SELECT %s AS present) p WHERE target_table = '' OR present IS NOT NULL""".formatted(TABLE, FILE),
            """
            CREATE OR REPLACE VIEW tailrace.watermarks AS
            SELECT keyspace_name, table_name, min(complete_until) AS complete_until FROM tailrace.watermarks_by_target
            GROUP BY 1, 2 HAVING count(complete_until) = count(*)""");

    private static final String GIVEN = """
            (SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[]::timestamptz[])
            AS w(keyspace_name, table_name, target_schema, target_table, storage_table, complete_until)) w""";

    /** The rows of tables that the connector no longer writes to, and those from before any had been made. */
    private static final String TIDY = """
            WITH given AS (SELECT * FROM %s) DELETE FROM %s t WHERE (connector = ? OR target_table = '')
            AND (keyspace_name, table_name) IN (SELECT keyspace_name, table_name FROM given)
            AND (keyspace_name, table_name, target_schema, target_table) NOT IN
              (SELECT keyspace_name, table_name, target_schema, target_table FROM given)""".formatted(GIVEN, TABLE);

    private static final String BEGIN = """
            INSERT INTO %s AS t SELECT keyspace_name, table_name, target_schema, target_table, storage_table, ?, %s, complete_until
            FROM %s ON CONFLICT (keyspace_name, table_name, target_schema, target_table) DO UPDATE
            SET connector = excluded.connector, file = excluded.file, complete_until = CASE
              WHEN excluded.complete_until IS NULL OR t.file IS DISTINCT FROM excluded.file THEN excluded.complete_until
              ELSE greatest(t.complete_until, excluded.complete_until) END""".formatted(TABLE, FILE, GIVEN);

    private static final String ADVANCE = """
            UPDATE %s t SET complete_until = greatest(t.complete_until, w.complete_until) FROM %s
            WHERE (t.keyspace_name, t.table_name, t.target_schema, t.target_table)
              = (w.keyspace_name, w.table_name, w.target_schema, w.target_table)
            AND t.file IS NOT DISTINCT FROM %s""".formatted(TABLE, GIVEN, FILE);

    private WatermarkTable() {}

    /** As {@link WatermarkStore#put}. */
    public static boolean put(SqlSession session, String connector, List<WatermarkStore.TableMark> marks)
            throws SQLException {
        try {
            open(session);
            List<List<@Nullable String>> first = rows(marks, true);
            List<List<@Nullable String>> later = rows(marks, false);
            if (!first.isEmpty()) {
                session.update(
                        TIDY,
                        Stream.concat(columns(first), Stream.of(connector)).toArray());
                session.update(
                        BEGIN,
                        Stream.concat(Stream.of(connector), columns(first)).toArray());
            }
            int advanced =
                    later.isEmpty() ? 0 : session.update(ADVANCE, columns(later).toArray());
            session.commit();
            return advanced == later.size();
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (failure.isAboutTheServer()) {
                throw e;
            }
            throw new TableBlockedException(
                    "Cannot write " + TABLE + " (" + failure
                            + "). The role needs USAGE and CREATE on the schema tailrace, and must be allowed to read and write that table.");
        }
    }

    private static List<List<@Nullable String>> rows(List<WatermarkStore.TableMark> marks, boolean areFirst) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (WatermarkStore.TableMark mark :
                marks.stream().filter(each -> each.isFirst() == areFirst).toList()) {
            String keyspace = mark.table().keyspace();
            String table = mark.table().table();
            String time = Objects.toString(mark.time(), null);
            mark.places().stream()
                    .map(TargetTable::at)
                    .forEach(target -> rows.add(Arrays.asList(
                            keyspace, table, target.schema(), target.table(), SqlNames.storage(target.table()), time)));
            if (mark.places().isEmpty()) {
                rows.add(Arrays.asList(keyspace, table, "", "", "", time));
            }
        }
        return rows;
    }

    private static Stream<Object> columns(List<List<@Nullable String>> rows) {
        return IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> rows.stream().map(row -> row.get(column)).toArray(String[]::new));
    }

    /** Starts a transaction. It looks for the table each time, since someone may have dropped it. */
    private static void open(SqlSession session) throws SQLException {
        session.begin();
        List<List<String>> found = session.rows(FIND);
        if (found.isEmpty()) {
            StateTable.lockHome(session);
            if (session.rows(FIND).isEmpty()) {
                StateTable.maybeMakeHome(session);
                if (!session.hasRow(
                        "pg_namespace WHERE nspname = 'tailrace' AND has_schema_privilege(oid, 'CREATE')")) {
                    throw new TableBlockedException(
                            "Create the schema tailrace, and grant the sink's role USAGE and CREATE on it.");
                }
                for (String definition : DEFINITIONS) {
                    session.define(definition);
                }
            }
            session.commit();
            open(session);
        } else if (!found.get(0).get(1).equals("true")) {
            throw new TableBlockedException(
                    TABLE + " belongs to another sink's role. Make the database's owner its owner, and"
                            + " grant both roles all privileges on it.");
        } else if (found.get(0).get(0).startsWith("format ")
                && !found.get(0).get(0).equals(FORMAT)) {
            throw new TableBlockedException(
                    TABLE + " has " + found.get(0).get(0) + ", and this sink knows only 1. Upgrade the sink.");
        }
    }
}
