package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.postgres.catalog.KeySpelling;
import io.tailrace.sink.postgres.catalog.PostgresTypes;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.TableMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Fits events of one shape to a layout, which may be newer than they are. Its methods throw {@link
 * RejectedRowException} for a value that Postgres cannot hold.
 */
public final class RowEncoder {
    private final PreparedTable stored;
    private final TargetLayout layout;

    /** The source of each written column; null if the shape has none, or one that was since dropped. */
    private final List<@Nullable SourceColumn> sources = new ArrayList<>();

    public RowEncoder(PreparedTable stored, RowShape shape) {
        this.stored = stored;
        this.layout = stored.layout();

        Map<String, SourceColumn> offered = new HashMap<>();
        shape.values().forEach(column -> offered.put(column.name(), column));
        for (Column column : stored.written()) {
            SourceColumn source = offered.get(column.name());
            sources.add(source != null && fits(source, column) ? offered.remove(column.name()) : null);
        }
    }

    private boolean fits(SourceColumn source, Column column) {
        // A user's history has one column for all the types that a name has had.
        boolean takesAnyType = layout.mode() == TableMode.HISTORY && !layout.madeBySink();
        return !layout.wasDroppedSince(column.name(), column.definedAt())
                && !layout.excludes(column.name())
                && (takesAnyType || PostgresTypes.type(source.schema(), false).equals(column.type()));
    }

    /** Throws nothing. */
    public void encode(List<SinkEvent> events, Consumer<EncodedRow> rows, BiConsumer<SinkEvent, String> rejected) {
        TableMode mode = layout.mode();
        for (SinkEvent event : events) {
            try {
                // First, so that a row is marked as deleted even if its last values do not fit.
                if (mode.deletes(event)) {
                    rows.accept(toDelete(event));
                }
                if (mode.stores(event)) {
                    rows.accept(toStore(event));
                }
            } catch (RejectedRowException e) {
                // A key that Postgres cannot hold has no row to delete.
                if (mode.stores(event)) {
                    rejected.accept(event, String.valueOf(e.getMessage()));
                }
            }
        }
    }

    /** In a history, a delete in the place of a version that does not fit. */
    public EncodedRow toSetAside(SinkEvent event) {
        EncodedRow row = toStore(event, null);
        List<EventColumn> marks = layout.mode().marks();
        int first = row.cells().size() - marks.size();
        row.cells().set(first + marks.indexOf(EventColumn.OPERATION), "d");
        row.cells().set(first + marks.indexOf(EventColumn.CAUSE), EventColumn.SET_ASIDE);
        return row;
    }

    /** For a delete, the row as it last was. */
    public EncodedRow toStore(SinkEvent event) {
        return toStore(event, event.isDelete() ? event.before() : event.after());
    }

    public EncodedRow toStore(SinkEvent event, @Nullable Struct image) {
        return new EncodedRow(event, false, keyHash(event), KeySpelling.exact(event), cells(event, image));
    }

    List<@Nullable String> cells(SinkEvent event, @Nullable Struct image) {
        List<@Nullable String> cells = keyCells(event);
        for (SourceColumn source : sources) {
            cells.add(source == null || image == null ? null : cell(source.name(), image, source.field(), false));
        }
        layout.mode().marks().forEach(mark -> cells.add(mark.of(event)));
        return cells;
    }

    public EncodedRow toDelete(SinkEvent event) {
        return new EncodedRow(event, true, keyHash(event), KeySpelling.exact(event), keyCells(event));
    }

    private List<@Nullable String> keyCells(SinkEvent event) {
        List<@Nullable String> cells = new ArrayList<>();
        for (Field field : event.key().schema().fields()) {
            Column part = layout.key().get(field.index());
            String exact = part.matchedAsText() && stored.attribute(part).isText()
                    ? KeySpelling.withNaNBits(event, field)
                    : null;
            cells.add(exact != null ? exact : cell(part.name(), event.key(), field, true));
        }
        return cells;
    }

    byte[] keyHash(SinkEvent event) {
        return Hashes.sha256(stored.target().table() + layout.form().salt() + event.identity());
    }

    private static @Nullable String cell(String name, Struct row, Field field, boolean inKey) {
        try {
            return PostgresTypes.text(field.schema(), row.get(field), inKey);
        } catch (RejectedRowException e) {
            throw e.inColumn(name);
        }
    }
}
