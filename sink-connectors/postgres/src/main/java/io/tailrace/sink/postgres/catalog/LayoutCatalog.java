package io.tailrace.sink.postgres.catalog;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * One table's stored layout, and the advisory lock that orders the tasks which write to it. A transaction takes one
 * lock, before anything else, so tasks cannot deadlock over them.
 */
public final class LayoutCatalog {
    public static final String DELETES = "__tailrace_deletes";

    public static final String LAYOUTS = "__tailrace_layouts";
    private static final ObjectMapper JSON = new ObjectMapper();

    public record Saved(TargetTable target, TargetLayout layout, String revision) {
        /** Null if the layout is only that of an earlier table of this name. */
        public @Nullable PreparedTable of(@Nullable Relation relation) {
            return relation != null && relation.follows(layout)
                    ? new PreparedTable(target, layout, relation, revision)
                    : null;
        }
    }

    private final SqlSession session;
    private final TargetTable target;
    private final String layouts;
    private final long lock;

    public LayoutCatalog(SqlSession session, TargetTable target) {
        this.session = session;
        this.target = target;
        this.layouts = target.sibling(LAYOUTS);
        this.lock = lockId(target.quoted());
    }

    /** Makes the schema and its bookkeeping tables. It looks first, as IF NOT EXISTS needs the permission to create. */
    public void prepareSchema() throws SQLException {
        String schema = target.schema();
        session.lock(lockId(SqlNames.quote(schema)), true);
        if (!session.hasRow("pg_namespace WHERE nspname = ?", schema)) {
            session.define("CREATE SCHEMA " + SqlNames.quote(schema));
        }
        if (Relation.find(session, schema, LAYOUTS) == null) {
            session.define("CREATE TABLE " + layouts + " (table_name text PRIMARY KEY, format integer NOT NULL,"
                    + " revision text NOT NULL, layout text NOT NULL)");
        }
        if (Relation.find(session, schema, DELETES) == null) {
            String deletes = target.sibling(DELETES);
            session.define("CREATE TABLE " + deletes + " (key_hash bytea PRIMARY KEY, row_version bigint NOT NULL,"
                    + " forget_at timestamptz NOT NULL)");
            session.define("CREATE INDEX ON " + deletes + " (forget_at)");
        }
        session.commit();
    }

    /** Takes the table's lock, and tells whether the layout and the columns are still these. */
    public boolean lockAt(PreparedTable stored, boolean exclusive) throws SQLException {
        session.lock(lock, exclusive);
        long view = stored.relation().view();
        return session.column(
                        "SELECT revision || " + Relation.FINGERPRINT + " FROM " + layouts + " WHERE table_name = ?"
                                + (view == 0 ? "" : " AND EXISTS (SELECT FROM pg_class WHERE oid = " + view + ")"),
                        stored.relation().oid(),
                        target.table())
                .contains(stored.revision() + stored.relation().fingerprint());
    }

    /** Takes the table's lock for a change. Null if there is no table. */
    public @Nullable Relation lockAndRead() throws SQLException {
        session.lock(lock, true);
        return Relation.read(session, target);
    }

    /** Without a lock. Null until the sink has written the table. */
    public @Nullable PreparedTable peek() throws SQLException {
        Relation relation = Relation.read(session, target);
        return relation == null ? null : peek(relation);
    }

    public @Nullable PreparedTable peek(Relation relation) throws SQLException {
        Saved saved = Relation.find(session, target.schema(), LAYOUTS) == null ? null : load();
        return saved == null ? null : saved.of(relation);
    }

    public @Nullable Saved load() throws SQLException {
        List<List<String>> rows = session.rows(
                "SELECT format, revision, layout FROM " + layouts + " WHERE table_name = ?", target.table());
        List<String> row = rows.isEmpty() ? null : rows.get(0);
        return row == null ? null : new Saved(target, parse(row.get(0), row.get(2)), row.get(1));
    }

    public PreparedTable save(TargetLayout layout, Relation relation) throws SQLException {
        PreparedTable stored =
                new PreparedTable(target, layout, relation, UUID.randomUUID().toString());
        session.update(
                "INSERT INTO " + layouts + " VALUES (?, ?, ?, ?) ON CONFLICT (table_name) DO UPDATE"
                        + " SET format = excluded.format, revision = excluded.revision, layout = excluded.layout",
                target.table(),
                TargetLayout.FORMAT,
                stored.revision(),
                JSON.valueToTree(layout).toString());
        return stored;
    }

    private TargetLayout parse(String format, String json) {
        String subject = "The layout of " + target.quoted() + " in " + layouts;
        if (Integer.parseInt(format) > TargetLayout.FORMAT) {
            throw new ConnectException(subject + " has format " + format + ", and this sink knows only up to "
                    + TargetLayout.FORMAT + ". Upgrade the sink.");
        }
        try {
            JsonNode layout = JSON.readTree(json);
            if (format.equals("1") && layout instanceof ObjectNode old) {
                old.set("form", JSON.valueToTree(KeyForm.OF_FORMAT_1));
                old.putArray("omitted");
                old.putObject("exclusions");
            }
            return JSON.treeToValue(layout, TargetLayout.class);
        } catch (JsonProcessingException e) {
            throw new TableBlockedException(subject + " is damaged. Delete its row there.");
        }
    }

    public static long lockId(String name) {
        return Hashes.number("tailrace " + name);
    }
}
