package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.SinkEvent;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The SQL that stores rows in one table.
 *
 * <p>Monotonic: a write must be no older than the row that is there, and newer than the last delete of its key. A history
 * takes each version once.
 */
final class RowStatements {
    /** Rows that were in a user's table before the sink came may have none. */
    static final String HELD_VERSION = "coalesce(t." + Names.ROW_VERSION + ", 0)";

    private static final String VERSION = Names.ROW_VERSION;

    private final Session session;
    private final Stored stored;
    private final Mode mode;
    private final String table;
    private final KeyMatch keys;
    private final Cells cells;
    private final Deletes deletes;

    RowStatements(Session session, Target target, Stored stored) {
        this.session = session;
        this.stored = stored;
        this.mode = stored.layout().mode();
        this.table = stored.relation().name();
        this.keys = new KeyMatch(stored);
        this.cells = new Cells(stored);
        this.deletes = new Deletes(session, target, stored);
    }

    /** Returns false, having written nothing, if a key comes twice or has a delete on record. It throws if a row is there. */
    boolean storeNew(List<SinkEvent> events, RowEncoder encoder) throws SQLException {
        NavigableMap<byte[], SinkEvent> inLockOrder = new TreeMap<>(Arrays::compareUnsigned);
        for (SinkEvent event : events) {
            if (inLockOrder.put(encoder.keyHash(event), event) != null) {
                return false;
            }
        }
        // COPY computes and checks nothing.
        if (stored.hasSpelling()
                || stored.relation().isWide()
                || keys.mayRound()
                || deletes.hasAny(inLockOrder.keySet())) {
            return false;
        }
        Copy.rows(session, table + " " + names(cells.assignments()), inLockOrder.values(), encoder);
        return true;
    }

    void store(List<EncodedRow> unsorted) throws SQLException {
        if (unsorted.isEmpty()) {
            return;
        }
        // Rows are locked in the order of their hashes, so tasks that share the table's lock cannot deadlock.
        List<EncodedRow> rows = unsorted.stream()
                .sorted(Comparator.comparing(EncodedRow::keyHash, Arrays::compareUnsigned)
                        .thenComparingLong(row -> row.event().version()))
                .toList();
        KeyChecks checks = new KeyChecks(session, stored, deletes);
        checks.before(rows);
        Map<String, String> values = new LinkedHashMap<>(cells.assignments());
        if (stored.hasSpelling()) {
            values.put(Names.SPELLING, keys.spelling());
        }
        int changed = session.update(
                "INSERT INTO " + table + " AS t " + names(values) + " SELECT " + String.join(", ", values.values())
                        + " FROM " + Batch.sql(cells.width()) + " WHERE "
                        + deletes.noneSince(values.getOrDefault(Mark.DELETED.column, "false")) + " ON CONFLICT "
                        + stored.keyNames() + " DO " + onConflict(),
                Batch.arrays(rows, cells.width()));
        checks.after(rows);
        if (mode == Mode.HISTORY && changed < rows.size()) {
            HistoryGaps.fill(session, stored, rows);
        }
    }

    /** A replay may bring a row's version again with other columns. */
    private String onConflict() {
        if (mode == Mode.HISTORY) {
            return "NOTHING";
        }
        List<String> changing = cells.changing();
        String spells =
                keys.isRespelled() ? ", @ = coalesce(nullif(t.@, ''), excluded.@)".replace("@", Names.SPELLING) : "";
        String keepsMark = "(excluded." + Mark.DELETED.column + " OR NOT t." + Mark.DELETED.column + ") AND ";
        return changing.stream()
                        .map(column -> column + " = excluded." + column)
                        .collect(joining(", ", "UPDATE SET ", spells))
                + " WHERE " + HELD_VERSION + " < excluded." + VERSION + " OR (t." + VERSION + " = excluded." + VERSION
                + " AND " + (mode == Mode.SOFT_DELETE ? keepsMark : "") + row("t.", changing) + " <> "
                + row("excluded.", changing) + ")";
    }

    private static String row(String alias, List<String> columns) {
        return columns.stream().map(column -> alias + column).collect(joining(", ", "ROW(", ")::text"));
    }

    private static String names(Map<String, String> values) {
        return values.keySet().stream().map(Names::quote).collect(joining(", ", "(", ")"));
    }
}
