package io.tailrace.sink.iceberg.layout;

import static java.util.Objects.requireNonNull;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.iceberg.values.Cells;
import io.tailrace.sink.iceberg.values.ValueEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns the events of one shape into rows of one schema. */
public final class RowAssembler {
    private record Target(SourceColumn column, int position, ValueEncoder encoder) {}

    private final List<Target> targets = new ArrayList<>();
    private final Map<String, Integer> own = new HashMap<>();
    private final int width;
    private final boolean isHistory;

    /** @param ids the field of each column that is written, by its Cassandra name */
    RowAssembler(FieldLayout layout, RowShape shape, Map<String, Integer> ids) {
        List<Integer> order = layout.table().schema().columns().stream()
                .map(NestedField::fieldId)
                .toList();
        width = order.size();
        isHistory = layout.header.history();
        for (SourceColumn column : shape.columns()) {
            if (ids.containsKey(column.name())) {
                targets.add(
                        new Target(column, order.indexOf(ids.get(column.name())), ValueEncoder.of(column.schema())));
            }
        }
        layout.columns.forEach((id, column) -> {
            if (column.key() == FieldLayout.OWN) {
                own.put(column.name(), order.indexOf(id));
            }
        });
    }

    /** @param key as {@link KeyEncoder#encode} has returned it. A tombstone has no more */
    public Cells encode(SinkEvent event, Cells key) {
        Struct image = event.after() != null ? event.after() : event.before();
        int keySize = key.size() - 1;
        Cells row = new Cells(width);
        for (int i = 0; i < targets.size(); i++) {
            Target target = targets.get(i);
            try {
                if (i < keySize) {
                    row.set(target.position(), key.get(i, Object.class));
                } else if (image != null) {
                    row.set(
                            target.position(),
                            target.encoder().encode(image.get(target.column().field())));
                }
            } catch (RejectedRowException e) {
                throw e.inColumn(target.column().name());
            }
        }
        setOwn(row, FieldLayout.SPELLING, key.get(keySize, String.class));
        if (isHistory) {
            String writeTime = event.detail("ts_us");
            setOwn(row, FieldLayout.ROW_VERSION, event.version());
            setOwn(row, FieldLayout.OP, event.isDelete() ? "d" : Objects.requireNonNullElse(event.detail("op"), "u"));
            setOwn(row, FieldLayout.CAUSE, event.detail(CqlParameters.CAUSE));
            setOwn(row, FieldLayout.WRITE_TIME, writeTime == null ? null : Long.valueOf(writeTime));
        }
        return row;
    }

    private void setOwn(Cells row, String name, @Nullable Object value) {
        if (value != null) {
            row.set(requireNonNull(own.get(name)), value);
        }
    }
}
