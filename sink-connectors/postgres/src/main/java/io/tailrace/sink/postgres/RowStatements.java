package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.RowEvent;
import io.tailrace.sink.postgres.Layout.Column;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that applies rows to one table. A batch is one statement with an array for each column, whatever its size.
 *
 * <p>Monotonic: a write must be newer than the row that is there, and than the last delete of its key. A history
 * takes each version once.
 */
final class RowStatements {
    /** SQLSTATE for "cardinality violation", which Postgres raises itself if both rows are in one statement. */
    private static final String KEY_COLLISION = "21000";

    /** Each batch of deletes forgets up to this many more than it remembers, so the record of them stays bounded. */
    private static final int EXTRA_FORGOTTEN = 1000;

    private static final String VERSION = Names.ROW_VERSION;

    /** Rows that were in a user's table before the sink came may have none. */
    private static final String HELD_VERSION = "coalesce(t." + VERSION + ", 0)";

    private final Session session;
    private final Layout layout;
    private final Relation relation;
    private final String table;
    private final String deletes;
    /** The column of each cell of a row. */
    private final List<String> columns;

    RowStatements(Session session, Target target, Stored stored) {
        this.session = session;
        this.layout = stored.layout();
        this.relation = stored.relation();
        this.table = target.quoted();
        this.deletes = target.sibling(Catalog.DELETES);
        this.columns = Stream.concat(
                        Stream.concat(layout.key().stream(), stored.written().stream())
                                .map(Column::target),
                        layout.mode().marks().stream().map(mark -> mark.column))
                .toList();
    }

    /** Rows are locked in the order of their hashes, so tasks that share the table's lock cannot deadlock. */
    private static List<EncodedRow> inLockOrder(List<EncodedRow> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(EncodedRow::keyHash, Arrays::compareUnsigned)
                        .thenComparingLong(row -> row.event().version()))
                .toList();
    }

    private String names() {
        return columns.stream().map(column -> Names.quote(column) + ", ").collect(joining("", "(", VERSION + ")"));
    }

    /** Returns false, having written nothing, if a key comes twice or has a delete on record. It throws if a row is there. */
    boolean storeNew(List<RowEvent> events, RowEncoder encoder) throws SQLException {
        NavigableMap<byte[], RowEvent> inLockOrder = new TreeMap<>(Arrays::compareUnsigned);
        for (RowEvent event : events) {
            if (inLockOrder.put(encoder.keyHash(event), event) != null) {
                return false;
            }
        }
        Object hashes = inLockOrder.keySet().toArray(byte[][]::new);
        if (!session.column("SELECT 1 FROM " + deletes + " WHERE key_hash = ANY (?::bytea[]) LIMIT 1", hashes)
                .isEmpty()) {
            return false;
        }
        Copy.rows(session, table + " " + names(), inLockOrder.values(), encoder);
        return true;
    }

    void store(List<EncodedRow> unsorted) throws SQLException {
        if (unsorted.isEmpty()) {
            return;
        }
        List<EncodedRow> rows = inLockOrder(unsorted);
        String casts =
                IntStream.range(0, columns.size()).mapToObj(i -> cast(i) + ", ").collect(joining());
        session.update(
                "INSERT INTO " + table + " AS t " + names() + " SELECT " + casts + "b.version FROM "
                        + batch(columns.size()) + " WHERE " + notDeletedSince() + " ON CONFLICT " + layout.keyNames()
                        + " DO " + onConflict(),
                arrays(rows, columns.size()));
        if (layout.key().stream().anyMatch(this::isMatchedAsText)) {
            refuseKeyCollisions(rows);
        }
    }

    /** The values of a soft-deleted row come with the version of its delete, which its tombstone has too. */
    private String notDeletedSince() {
        return layout.mode() == Mode.HISTORY
                ? "true"
                : "NOT EXISTS (SELECT FROM " + deletes
                        + " d WHERE d.key_hash = b.hash AND d.row_version "
                        + (layout.mode() == Mode.SOFT_DELETE ? ">" : ">=") + " b.version)";
    }

    private String onConflict() {
        String update = Stream.concat(columns.stream().skip(layout.key().size()), Stream.of(VERSION))
                .map(Names::quote)
                .map(column -> column + " = excluded." + column)
                .collect(joining(", ", "UPDATE SET ", " WHERE " + HELD_VERSION + " < excluded." + VERSION));
        return switch (layout.mode()) {
            case MIRROR -> update;
            case SOFT_DELETE ->
                update + " OR (t." + VERSION + " = excluded." + VERSION + " AND excluded." + Mark.DELETED.column + ")";
            case HISTORY -> "NOTHING";
        };
    }

    /** Harmless: two rows of Cassandra must not become one in silence. */
    private void refuseKeyCollisions(List<EncodedRow> rows) throws SQLException {
        int width = layout.key().size();
        for (Map.Entry<List<Boolean>, List<EncodedRow>> group : byNulls(rows).entrySet()) {
            String sql = "SELECT 1 FROM " + batch(width) + ", " + table + " t WHERE " + equalKey(group.getKey())
                    + " AND NOT (" + sameText() + ") AND "
                    + (layout.mode() == Mode.HISTORY ? "t." + VERSION + " = b.version" : notDeletedSince())
                    + " LIMIT 1";
            if (!session.column(sql, arrays(group.getValue(), width)).isEmpty()) {
                throw new SQLException("Two keys are equal in Postgres", KEY_COLLISION);
            }
        }
    }

    void delete(List<EncodedRow> rows, Duration retention) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        int width = layout.key().size();
        boolean soft = layout.mode() == Mode.SOFT_DELETE;
        String action = soft
                ? "UPDATE " + table + " t SET " + Mark.DELETED.column + " = true, " + VERSION + " = b.version FROM "
                : "DELETE FROM " + table + " t USING ";
        for (Map.Entry<List<Boolean>, List<EncodedRow>> group : byNulls(rows).entrySet()) {
            session.update(
                    action + batch(width) + " WHERE " + equalKey(group.getKey()) + " AND " + sameText() + " AND "
                            + HELD_VERSION + (soft ? " <" : " <=") + " b.version",
                    arrays(group.getValue(), width));
        }
        session.update(
                "INSERT INTO " + deletes + " AS d SELECT b.hash, b.version, now() + interval '"
                        + retention.toMillis() + " milliseconds' FROM " + batch(0) + " ON CONFLICT (key_hash) DO UPDATE"
                        + " SET row_version = greatest(d.row_version, excluded.row_version),"
                        + " forget_at = greatest(d.forget_at, excluded.forget_at)",
                arrays(rows, 0));
    }

    /** It locks rows of other tables' deletes, so it must come last in its transaction, and it never waits. */
    void forgetOldDeletes(int justRemembered) throws SQLException {
        session.update(
                "DELETE FROM " + deletes + " WHERE key_hash = ANY (ARRAY(SELECT key_hash FROM " + deletes
                        + " WHERE forget_at < now() ORDER BY forget_at LIMIT ? FOR UPDATE SKIP LOCKED))",
                justRemembered + EXTRA_FORGOTTEN);
    }

    /** Postgres does not say which column a bad value was for, so each is tried alone. It ends the transaction. */
    @Nullable
    String columnThatRefuses(EncodedRow row) throws SQLException {
        for (int i = 0; i < row.cells().size(); i++) {
            String cell = row.cells().get(i);
            String type = relation.column(columns.get(i)).declared();
            try {
                if (cell != null) {
                    session.column(
                            "SELECT 1 FROM jsonb_to_record(jsonb_build_object('c', ?::text)) r(c " + type + ")", cell);
                }
            } catch (SQLException e) {
                if (!new SqlFailure(e).isAboutARow()) {
                    throw e;
                }
                return Names.quote(columns.get(i)) + " of type " + type;
            } finally {
                session.rollback();
            }
        }
        return null;
    }

    /** IS NOT DISTINCT FROM cannot use an index, so rows are grouped by which parts of their key are null. */
    Map<List<Boolean>, List<EncodedRow>> byNulls(List<EncodedRow> rows) {
        return rows.stream()
                .collect(groupingBy(row -> row.cells().subList(0, layout.key().size()).stream()
                        .map(Objects::isNull)
                        .toList()));
    }

    String equalKey(List<Boolean> nulls) {
        StringJoiner condition = new StringJoiner(" AND ");
        for (int i = 0; i < nulls.size(); i++) {
            Column column = layout.key().get(i);
            condition.add("t." + column.quoted() + (nulls.get(i) ? " IS NULL" : " = " + cast(i)));
        }
        return condition.toString();
    }

    String sameText() {
        StringJoiner condition = new StringJoiner(" AND ").setEmptyValue("true");
        for (int i = 0; i < layout.key().size(); i++) {
            Column column = layout.key().get(i);
            if (isMatchedAsText(column)) {
                condition.add("t." + column.quoted() + "::text IS NOT DISTINCT FROM " + cast(i) + "::text");
            }
        }
        return condition.toString();
    }

    /** Not in a column of the user's type, which may spell the same value otherwise. */
    private boolean isMatchedAsText(Column column) {
        return column.matchedAsText()
                && relation.column(column.target()).declared().equals(column.type());
    }

    private String cast(int index) {
        return "b.c" + index + "::" + relation.column(columns.get(index)).cast();
    }

    /** The rows of {@link #arrays} as the table b. Their places are counted from 1. */
    static String batch(int width) {
        return "unnest(?::bytea[], ?::bigint[]" + ", ?::text[]".repeat(width) + ") WITH ORDINALITY AS b(hash, version"
                + IntStream.range(0, width).mapToObj(i -> ", c" + i).collect(joining()) + ", place)";
    }

    static Object[] arrays(List<EncodedRow> rows, int width) {
        List<Object> arrays = new ArrayList<>();
        arrays.add(rows.stream().map(EncodedRow::keyHash).toArray(byte[][]::new));
        arrays.add(rows.stream().mapToLong(row -> row.event().version()).toArray());
        for (int i = 0; i < width; i++) {
            int column = i;
            arrays.add(rows.stream().map(row -> row.cells().get(column)).toArray(String[]::new));
        }
        return arrays.toArray();
    }
}
