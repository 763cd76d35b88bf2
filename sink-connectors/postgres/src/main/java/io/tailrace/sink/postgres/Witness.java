package io.tailrace.sink.postgres;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sink.common.Hashes;
import io.tailrace.sink.postgres.Layout.Column;
import io.tailrace.sink.postgres.Relation.Attribute;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a table was made of when it was last looked at. It is stored as JSON among the {@link Records}. The incarnation
 * changes when a part has gone or a column has come back empty, and not when the table only grows.
 *
 * @param files those of the table and its partitions, which DROP, TRUNCATE and a restore replace
 * @param columns for each definition of a column, its number in the table, or one of the constants below
 */
record Witness(int format, String incarnation, Set<String> files, Map<String, Integer> columns) {
    private static final int FORMAT = 1;
    private static final int ABSENT = 0;
    /** Gone, and the replay that this has started will bring it back. */
    private static final int AWAITED = -1;

    private static final int IN_OVERFLOW = -2;
    private static final int ERASED = -3;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** From the catalog alone, which takes no lock on the table. A crash empties an unlogged one. */
    private static final String FILES = """
            WITH RECURSIVE part(id) AS (SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN part ON inhparent = id)
            SELECT concat_ws(':', oid, relfilenode, CASE WHEN relpersistence = 'u' THEN pg_postmaster_start_time() END)
            FROM pg_class JOIN part ON oid = id
            """;

    /** Null if there is no table. */
    static @Nullable String incarnation(Session session, Target target, boolean addsColumns) throws SQLException {
        String key = "postgres.table." + HexFormat.of().formatHex(Hashes.sha256(target.quoted()));
        while (true) {
            Records records = Records.open(session);
            String text = records.read(List.of(key)).get(key);
            Relation relation = Relation.read(session, target);
            if (relation == null || relation.lacksItsView()) {
                return null;
            }
            Stored stored = new Catalog(session, target).peek(relation);
            Set<String> files = Set.copyOf(session.column(FILES, relation.oid()));
            Witness last = text == null ? null : parse(text);
            Witness next = after(last, files, stored == null ? Map.of() : columnsOf(stored), addsColumns);
            if (next.equals(last)
                    || records.replace(key, text, JSON.valueToTree(next).toString())) {
                return next.incarnation;
            }
        }
    }

    static Witness after(@Nullable Witness last, Set<String> files, Map<String, Integer> found, boolean addsColumns) {
        boolean isWhole = last != null && files.containsAll(last.files);
        Map<String, Integer> columns = new HashMap<>();
        for (Map.Entry<String, Integer> column : found.entrySet()) {
            int now = column.getValue();
            int before = last == null ? now : last.columns.getOrDefault(column.getKey(), now);
            if (now == ABSENT) {
                isWhole &= !addsColumns || before == AWAITED;
                now = addsColumns ? AWAITED : ABSENT;
            } else {
                isWhole &= before == now || before == AWAITED || now == ERASED || (now == IN_OVERFLOW && before > 0);
            }
            columns.put(column.getKey(), now);
        }
        return new Witness(
                FORMAT,
                last != null && isWhole ? last.incarnation : UUID.randomUUID().toString(),
                files,
                columns);
    }

    private static Map<String, Integer> columnsOf(Stored stored) {
        Layout layout = stored.layout();
        Map<String, Integer> columns = new HashMap<>();
        for (Column column : layout.wanted()) {
            Attribute held = stored.relation().columns().get(column.target());
            int number = stored.overflows(column) ? IN_OVERFLOW : held == null ? ABSENT : held.number();
            columns.put(column.definedAt() + " " + column.target(), layout.excludes(column.name()) ? ERASED : number);
        }
        return columns;
    }

    /** One that cannot be read costs a replay and nothing else. */
    private static @Nullable Witness parse(String text) {
        try {
            Witness witness = JSON.readValue(text, Witness.class);
            return witness.format == FORMAT ? witness : null;
        } catch (JsonProcessingException e) {
            return null;
        }
    }
}
