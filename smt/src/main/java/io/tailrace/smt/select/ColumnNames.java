package io.tailrace.smt.select;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.smt.where.Labels;
import io.tailrace.support.settings.NameSuggestions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that a user's names mean, among all that a table has had.
 *
 * @param definitions oldest first; they include those of earlier tables of this name
 * @param id of the table that an event belongs to; null for an event that does not say
 */
record ColumnNames(
        String table,
        List<TableDefinition> definitions,
        @Nullable UUID id,
        int keyWidth) {
    /** @param keyIndex its place in the event's primary key, by which it is known through renames; -1 if it has none */
    record Found(Column column, int keyIndex) {
        /** Null if the row is from before the column was added, or after it was dropped. */
        @Nullable
        Field in(Schema row) {
            List<Field> fields = row.fields().stream()
                    .filter(field -> isKey(field) == (keyIndex >= 0))
                    .toList();
            return keyIndex >= 0
                    ? fields.get(keyIndex)
                    : fields.stream()
                            .filter(field -> column.name().equals(Labels.of(field.schema(), CqlParameters.NAME)))
                            .findAny()
                            .orElse(null);
        }

        private static boolean isKey(Field field) {
            String kind = Labels.of(field.schema(), CqlParameters.KIND);
            return CqlParameters.PARTITION_KEY.equals(kind) || CqlParameters.CLUSTERING.equals(kind);
        }
    }

    /**
     * Every column that has had the first of these spellings which any has had, the latest last.
     *
     * @throws DataException if there is none
     */
    List<Found> find(String rule, List<String> spellings) {
        List<Found> all = all();
        for (String name : spellings) {
            List<Found> found =
                    all.stream().filter(each -> each.column.name().equals(name)).toList();
            if (!found.isEmpty()) {
                return found;
            }
        }
        String name = spellings.get(0);
        List<String> known =
                all.stream().map(each -> each.column.name()).distinct().toList();
        throw new DataException(rule + " names " + name + ", and " + table + " has no such column. "
                + NameSuggestions.nearest(name, known, Math.max(2, name.length() / 2))
                        .map(near -> "Did you mean " + near + "?")
                        .orElse("It has " + String.join(", ", known) + "."));
    }

    /** Whether the source keeps the column's values to itself. */
    boolean isConcealed(Found found) {
        return found.keyIndex < 0
                && definitions.get(definitions.size() - 1).excluded().contains(found.column.name());
    }

    private List<Found> all() {
        List<Found> all = new ArrayList<>();
        for (TableDefinition definition : definitions) {
            List<Column> key = definition.primaryKey();
            boolean isOwn = (id == null || id.equals(definition.id())) && key.size() == keyWidth;
            definition.columns().forEach(column -> all.add(new Found(column, isOwn ? key.indexOf(column) : -1)));
        }
        all.sort(Comparator.comparingLong(found -> found.column.definedAt()));
        return all;
    }
}
