package io.tailrace.sink.iceberg.layout;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.layout.FieldLayout.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** Names and orders a table's fields. Of those that want one name, the sink's own has it, or else the key's, or else one in lower case, or else the newest. */
final class FieldNaming {
    private static final Comparator<Map.Entry<Integer, Column>> CLAIM =
            Map.Entry.comparingByValue(Comparator.comparing((Column column) -> column.key() != FieldLayout.OWN)
                    .thenComparing(column -> column.key() < 0)
                    .thenComparing(column -> !column.name().equals(folded(column.name())))
                    .thenComparing(Comparator.comparingLong(Column::definedAt).reversed()));

    private FieldNaming() {}

    /** The key comes first, then the other columns as they were added, and then any that someone else has added. */
    static Schema schemaOf(LayoutChange change, FieldLayout before) {
        Schema held = before.table().schema();
        Set<String> taken = new HashSet<>();
        Map<Integer, NestedField> fields = new HashMap<>();
        change.columns.entrySet().stream().sorted(CLAIM).forEach(column -> {
            int id = column.getKey();
            NestedField known = held.findField(id);
            fields.put(
                    id,
                    named(
                            id,
                            column.getValue().name(),
                            requireNonNull(change.types.get(id)),
                            known == null ? null : known.doc(),
                            taken));
        });
        List<NestedField> ordered = change.columns.entrySet().stream()
                .sorted(Comparator.comparingInt(column -> column.getValue().key() < 0
                        ? Integer.MAX_VALUE
                        : column.getValue().key()))
                .map(column -> fields.get(column.getKey()))
                .collect(Collectors.toCollection(ArrayList::new));
        held.columns().stream()
                .filter(field -> !before.columns.containsKey(field.fieldId()))
                .forEach(field -> ordered.add(named(field.fieldId(), field.name(), field.type(), field.doc(), taken)));
        return new Schema(ordered);
    }

    /** Iceberg knows a nested field by its path, so {@code "a.b"} and the field {@code b} of {@code a} want one name too. */
    private static NestedField named(int id, String name, Type type, @Nullable String doc, Set<String> taken) {
        NestedField field = NestedField.optional(id, name, type, doc);
        List<String> paths = TypeUtil.indexByName(StructType.of(field)).keySet().stream()
                .map(FieldNaming::folded)
                .toList();
        if (!Collections.disjoint(paths, taken)) {
            return named(id, name + "__" + id, type, doc, taken);
        }
        taken.addAll(paths);
        return field;
    }

    /** Most engines ignore case, and rename or refuse columns that differ only in that. */
    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
