package io.tailrace.agent.decode;

import io.tailrace.agent.decode.TableLayout.Slot;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Change.Bound;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns a mutation's update of one partition into changes, one at a time, so that none waits in memory. */
final class UpdateDecoder {
    private static final int EMPTY = 0x01;
    private static final int PARTITION_DELETION = 0x04;
    private static final int STATIC_ROW = 0x08;
    private static final int ROW_ESTIMATE = 0x10;

    private static final Slot[] NO_COLUMNS = {};

    private final ByteBuffer in;
    private final TableLayout table;
    private final PartitionKey key;
    private final BiConsumer<TableLayout, Change> changes;
    private final TimeBase times;
    private final RowDecoder rows;
    private @Nullable Bound rangeStart;
    private Deletion rangeDeletion = Deletion.NONE;

    private UpdateDecoder(ByteBuffer in, TableLayout table, PartitionKey key, BiConsumer<TableLayout, Change> changes) {
        this.in = in;
        this.table = table;
        this.key = key;
        this.changes = changes;
        this.times = TimeBase.read(in);
        this.rows = new RowDecoder(in, table, times);
    }

    /** Reads what follows the table's id. */
    static void decode(ByteBuffer in, TableLayout table, BiConsumer<TableLayout, Change> changes) {
        PartitionKey key = PartitionKey.parse(VarInts.readBytes(in), table.keyComponents());
        int flags = in.get();
        if ((flags & EMPTY) == 0) {
            new UpdateDecoder(in, table, key, changes).readBody(flags);
        }
    }

    private void readBody(int flags) {
        Slot[] staticColumns = (flags & STATIC_ROW) == 0 ? NO_COLUMNS : table.readColumns(in);
        Slot[] columns = table.readColumns(in);
        if ((flags & PARTITION_DELETION) != 0) {
            changes.accept(table, new Change.PartitionDeletion(key, times.readDeletion(in)));
        }
        Row statics = (flags & STATIC_ROW) == 0 ? Row.EMPTY : rows.readRow(rows.readFlags(), staticColumns);
        if ((flags & ROW_ESTIMATE) != 0) {
            VarInts.readUnsigned(in);
        }
        for (int next = rows.readFlags(); (next & RowDecoder.END) == 0; next = rows.readFlags()) {
            if ((next & RowDecoder.RANGE_MARKER) != 0) {
                readRangeMarker();
            } else {
                List<ByteString> clustering = rows.readClustering();
                changes.accept(table, new Change.RowChange(key, clustering, rows.readRow(next, columns), statics));
                statics = Row.EMPTY;
            }
        }
        if (rangeStart != null) {
            throw new IllegalArgumentException("a range deletion has no end");
        }
        if (!statics.isEmpty()) {
            changes.accept(table, new Change.RowChange(key, null, Row.EMPTY, statics));
        }
    }

    private void readRangeMarker() {
        RangeMarker marker = rows.readMarker();
        if (marker.closes()) {
            closeRange(marker.asEnd());
        }
        if (marker.opens()) {
            openRange(marker.asStart());
        }
    }

    private void openRange(Bound start) {
        if (rangeStart != null) {
            throw new IllegalArgumentException("a range deletion starts inside another");
        }
        rangeStart = start;
        rangeDeletion = times.readDeletion(in);
    }

    private void closeRange(Bound end) {
        if (rangeStart == null || !times.readDeletion(in).equals(rangeDeletion)) {
            throw new IllegalArgumentException("a range deletion's end does not match its start");
        }
        changes.accept(table, new Change.RangeDeletion(key, rangeStart, end, rangeDeletion));
        rangeStart = null;
    }
}
