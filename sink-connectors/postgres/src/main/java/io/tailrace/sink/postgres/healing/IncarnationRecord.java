package io.tailrace.sink.postgres.healing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation.Attribute;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a table was made of when it was last looked at. It is stored as JSON among the {@link StateTable}. The incarnation
 * changes when a part has gone or a column has come back empty, and not when the table only grows.
 *
 * @param files those of the table and its partitions, which DROP, TRUNCATE and a restore replace
 * @param keys its unique keys, which a restore adds after the rows
 * @param columns for each type and name of a column, its number in the table, or one of the constants below
 */
record IncarnationRecord(int format, String incarnation, Set<String> files, String keys, Map<String, Integer> columns) {
    private static final int FORMAT = 1;
    private static final int ABSENT = 0;
    /** Gone, and the replay that this has started will bring it back. */
    private static final int AWAITED = -1;

    private static final int IN_OVERFLOW = -2;
    private static final int ERASED = -3;

    private static final ObjectMapper JSON = new ObjectMapper();

    static IncarnationRecord after(
            @Nullable IncarnationRecord last,
            Set<String> files,
            String keys,
            Map<String, Integer> found,
            PostgresSettings settings) {
        boolean addsColumns = settings.addsColumns();
        boolean isWhole = last != null && last.survivesIn(files, settings.mode()) && keys.equals(last.keys);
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
        return new IncarnationRecord(
                FORMAT,
                last != null && isWhole ? last.incarnation : UUID.randomUUID().toString(),
                files,
                keys,
                columns);
    }

    static Map<String, Integer> columnsOf(PreparedTable stored) {
        TargetLayout layout = stored.layout();
        Map<String, Integer> columns = new HashMap<>();
        for (Column column : layout.wanted()) {
            Attribute held = stored.relation().columns().get(column.target());
            int number = stored.overflows(column) ? IN_OVERFLOW : held == null ? ABSENT : held.number();
            columns.put(column.type() + " " + column.target(), layout.excludes(column.name()) ? ERASED : number);
        }
        return columns;
    }

    /** A history is pruned by dropping old partitions, so there the table and one of them are enough. */
    private boolean survivesIn(Set<String> now, TableMode mode) {
        long left = files.stream().filter(now::contains).count();
        return left == files.size() || (mode == TableMode.HISTORY && left > 1);
    }

    String json() {
        return JSON.valueToTree(this).toString();
    }

    /** One that cannot be read costs a replay and nothing else. */
    static @Nullable IncarnationRecord parse(String text) {
        try {
            IncarnationRecord record = JSON.readValue(text, IncarnationRecord.class);
            return record.format == FORMAT ? record : null;
        } catch (JsonProcessingException e) {
            return null;
        }
    }
}
