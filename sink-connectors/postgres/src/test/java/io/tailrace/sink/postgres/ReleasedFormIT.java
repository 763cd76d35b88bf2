package io.tailrace.sink.postgres;

import static io.tailrace.sink.postgres.PostgresTestBase.sql;

import io.tailrace.sink.contract.ReleasedFormContract;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;

/** The sample is SQL: a mirror, its layout and its deletes. The embedded server comes without pg_dump. */
class ReleasedFormIT extends ReleasedFormContract {
    private static final String TABLES = """
            SELECT format('CREATE TABLE %s (%s);', attrelid::regclass, string_agg(format('%I %s%s', attname,
              format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN ' NOT NULL' END), ', ' ORDER BY attnum))
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE relnamespace = 'released'::regnamespace AND relkind = 'r' AND attnum > 0 GROUP BY attrelid
            """;
    private static final String KEYS = """
            SELECT CASE WHEN conname IS NULL THEN pg_get_indexdef(indexrelid) ELSE
              format('ALTER TABLE %s ADD CONSTRAINT %I %s', indrelid::regclass, conname, pg_get_constraintdef(k.oid)) END || ';'
            FROM pg_index JOIN pg_class c ON c.oid = indrelid LEFT JOIN pg_constraint k ON conindid = indexrelid
            WHERE relnamespace = 'released'::regnamespace
            """;

    @Override
    protected SinkTask newTask() {
        return new PostgresSinkTask();
    }

    @Override
    protected Map<String, String> settings() {
        return PostgresTestBase.settings();
    }

    @Override
    protected String dump() {
        List<String> lines = new ArrayList<>(List.of("CREATE SCHEMA released;"));
        lines.addAll(sql(TABLES));
        lines.addAll(sql(KEYS));
        for (String table : sql("SELECT 'released.' || tablename FROM pg_tables WHERE schemaname = 'released'")) {
            lines.addAll(sql("SELECT format('INSERT INTO @ SELECT (%L::@).*;', r::text) FROM @ r".replace("@", table)));
        }
        return String.join("\n", lines) + "\n";
    }

    @Override
    protected void clear() {
        sql("DROP SCHEMA IF EXISTS released CASCADE");
    }

    @Override
    protected void restore(String dump) {
        sql(dump);
    }

    @Override
    protected List<String> read() {
        return sql("SELECT to_jsonb(t) - '__row_version' FROM released.t");
    }

    @Override
    protected void markAsNewer() {
        sql("UPDATE released.__tailrace_layouts SET format = " + newerFormat());
    }

    @Override
    protected int newerFormat() {
        return TargetLayout.FORMAT + 1;
    }
}
