package io.tailrace.sink.iceberg.layout;

import io.tailrace.sink.iceberg.values.Cells;
import io.tailrace.sink.iceberg.values.KeyHash;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types.NestedField;

/** Reads the key of a table's rows, as {@link KeyEncoder} reads that of an event. */
public final class KeyColumns {
    private final Schema schema;
    private final int[] key;
    private final int version;

    /** @param isAlone whether rows are read with only the columns that this needs */
    public KeyColumns(FieldLayout layout, boolean isAlone) {
        List<Integer> ids = new ArrayList<>(layout.keyIds());
        ids.add(layout.own(FieldLayout.SPELLING).orElse(-1));
        int versionId = layout.own(FieldLayout.ROW_VERSION).orElse(-1);
        schema = new Schema(layout.table().schema().columns().stream()
                .filter(field -> !isAlone || ids.contains(field.fieldId()) || field.fieldId() == versionId)
                .toList());
        List<Integer> order =
                schema.columns().stream().map(NestedField::fieldId).toList();
        key = ids.stream().mapToInt(order::indexOf).toArray();
        version = order.indexOf(versionId);
    }

    /** That of the rows that the other methods take. */
    public Schema schema() {
        return schema;
    }

    public Cells keyOf(StructLike row) {
        Cells cells = new Cells(key.length);
        for (int i = 0; i < key.length; i++) {
            cells.set(i, key[i] < 0 ? null : row.get(key[i], Object.class));
        }
        return cells;
    }

    /** 0 in a mirror. */
    public long versionOf(StructLike row) {
        return version < 0 ? 0 : Objects.requireNonNullElse(row.get(version, Long.class), 0L);
    }

    /** Tells the row from every other of its table. */
    public KeyHash hashOf(StructLike row) {
        return KeyHash.of(keyOf(row)).at(versionOf(row));
    }
}
