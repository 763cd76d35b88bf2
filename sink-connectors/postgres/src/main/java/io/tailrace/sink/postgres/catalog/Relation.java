package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table as Postgres's catalog has it, whoever made or changed it.
 *
 * @param name quoted, with its schema
 * @param isOurs whether the sink made it, which the name of its key shows
 * @param isWide whether it has an {@link Overflow}
 * @param view the oid of its {@code WideView}, or 0
 * @param columns in the table's order
 */
public record Relation(
        long oid,
        String name,
        String fingerprint,
        boolean isOurs,
        boolean isWide,
        long view,
        Map<String, Attribute> columns,
        List<UniqueKey> keys) {
    /**
     * @param cast its type without a length or a domain, since a cast to those would cut a value that is too long
     * @param declared its whole type
     * @param isLoose whether it takes different texts for equal, as citext and a nondeterministic collation do
     */
    public record Attribute(int number, String cast, String declared, boolean isGenerated, boolean isLoose) {
        /** Whether it keeps a value as the text that the sink sent. */
        public boolean isText() {
            return cast.equals("text") || cast.equals("character varying");
        }
    }

    /** One that ON CONFLICT can use. */
    public record UniqueKey(String name, Set<String> columns, boolean nullsAreEqual) {}

    /** An expression of a table's oid that changes with any column's name or type, and with any unique index. */
    public static final String FINGERPRINT = """
            (SELECT md5(concat(
                (SELECT string_agg(concat_ws(':', attname, atttypid, atttypmod), ',' ORDER BY attnum)
                 FROM pg_attribute WHERE attrelid = r.id AND attnum > 0),
                (SELECT array_agg(indexrelid ORDER BY indexrelid) FROM pg_index WHERE indrelid = r.id AND indisunique)))
             FROM (SELECT ?::oid) r(id))""";

    private static final Pattern PARSED_TYPES = Pattern.compile(
            "bpchar|smallint|integer|bigint|numeric|real|double precision|boolean|bytea|uuid|inet|jsonb|date|interval|time.* zone");

    private static final String COLUMNS = """
            WITH RECURSIVE a(name, type, declared, generated, number, collate_id) AS (
              SELECT attname, atttypid, format_type(atttypid, atttypmod), attgenerated <> '', attnum, attcollation
              FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
              UNION ALL
              SELECT name, typbasetype, declared, generated, number, collate_id
              FROM a JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
            SELECT name, format_type(type, -1), declared, generated::text, number,
              (typname = 'citext' OR collate_id IN (SELECT oid FROM pg_collation WHERE NOT collisdeterministic))::text
            FROM a JOIN pg_type t ON t.oid = type WHERE typtype <> 'd' ORDER BY number
            """;

    private static final String KEYS = """
            SELECT relname, indnullsnotdistinct::text, attname
            FROM pg_index JOIN pg_class c ON c.oid = indexrelid
            JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
            WHERE indrelid = ?::oid AND indisunique AND indisvalid AND indimmediate
              AND indpred IS NULL AND indexprs IS NULL
            """;

    static @Nullable Long find(SqlSession session, String schema, String name) throws SQLException {
        List<String> found = session.column(
                "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                        + " WHERE nspname = ? AND relname = ?",
                schema,
                name);
        return found.isEmpty() ? null : Long.valueOf(found.get(0));
    }

    public static @Nullable Relation read(SqlSession session, TargetTable target) throws SQLException {
        Long named = find(session, target.schema(), target.table());
        Long storage = find(session, target.schema(), SqlNames.storage(target.table()));
        // A user may have put a table of their own in the view's place.
        boolean isWide = storage != null
                && (named == null || session.hasRow("pg_class WHERE oid = ?::oid AND relkind = 'v'", named));
        Long oid = isWide ? storage : named;
        if (oid == null) {
            return null;
        }
        String fingerprint = session.column("SELECT " + FINGERPRINT, oid).get(0);
        Map<String, Attribute> columns = new LinkedHashMap<>();
        for (List<String> row : session.rows(COLUMNS, oid)) {
            columns.put(
                    row.get(0),
                    new Attribute(
                            Integer.parseInt(row.get(4)),
                            row.get(1),
                            row.get(2),
                            Boolean.parseBoolean(row.get(3)),
                            Boolean.parseBoolean(row.get(5))));
        }
        List<UniqueKey> keys = session.rows(KEYS, oid).stream().collect(groupingBy(row -> row.get(0))).values().stream()
                .map(rows -> new UniqueKey(
                        rows.get(0).get(0),
                        rows.stream().map(row -> row.get(2)).collect(toSet()),
                        Boolean.parseBoolean(rows.get(0).get(1))))
                .toList();
        String ourKey = SqlNames.keyConstraint(target.table());
        return new Relation(
                oid,
                isWide ? target.storage() : target.quoted(),
                fingerprint,
                keys.stream().anyMatch(key -> key.name().equals(ourKey)),
                isWide,
                isWide && named != null ? named : 0,
                columns,
                keys);
    }

    /** Whether the layout is this table's, and not that of an earlier one of its name. */
    public boolean follows(TargetLayout layout) {
        return layout.userTable() == (isOurs ? 0 : oid);
    }

    public boolean lacksItsView() {
        return isWide && view == 0;
    }

    /** Whether each part of the key that Postgres might spell otherwise is kept as the text that the sink sent. */
    public boolean holdsAsText(List<Column> key) {
        return key.stream()
                .filter(part -> part.matchedAsText() || part.type().equals("jsonb"))
                .allMatch(part -> column(part.target()).isText());
    }

    /**
     * Whether a column of a user's type may hold two keys as one value, as numeric(9, 2) does 1.0 and 1.00, and integer the
     * texts 1 and 01.
     */
    public boolean respells(Column part) {
        Attribute held = column(part.target());
        return part.matchedAsText()
                ? !held.declared().equals(part.type()) && !held.isText()
                : part.type().equals("text")
                        && PARSED_TYPES.matcher(held.cast()).matches();
    }

    /** Changes when the table gains or loses a key, and not when one is renamed or built again. */
    public String keyColumns() {
        return keys.stream()
                .map(key -> key.columns().stream()
                        .map(part -> column(part).number())
                        .sorted()
                        .toList()
                        .toString())
                .distinct()
                .sorted()
                .collect(joining());
    }

    boolean isWritable(String name) {
        return columns.containsKey(name) && !column(name).isGenerated();
    }

    public Attribute column(String name) {
        return Objects.requireNonNull(columns.get(name), name);
    }
}
