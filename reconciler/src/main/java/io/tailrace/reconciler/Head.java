package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Row;
import io.tailrace.core.merge.RowBytes;
import java.nio.ByteBuffer;

/**
 * What a partition holds apart from its rows. Most partitions have none.
 *
 * @param cells the static cells, under the partition's deletion
 * @param renderedAt the second as of which rows show the static cells; it never falls
 * @param rowsWithStatics how many rows are shown with live static cells. Counting only those spares partitions without
 *     static cells a write for each row; once a sweep is over, 0 means that the static-only row is due.
 */
record Head(Row cells, long renderedAt, boolean hasRanges, long rowsWithStatics, boolean hasStaticRow, Upkeep upkeep) {
    static final Head NONE = new Head(Row.EMPTY, 0, false, 0, false, Upkeep.NONE);

    boolean isEmpty() {
        return cells.isEmpty() && !hasRanges && rowsWithStatics == 0 && !hasStaticRow;
    }

    Head withCells(Row otherCells, long now, Upkeep otherUpkeep) {
        return new Head(otherCells, now, hasRanges, rowsWithStatics, hasStaticRow, otherUpkeep);
    }

    Head withRanges(boolean any) {
        return new Head(cells, renderedAt, any, rowsWithStatics, hasStaticRow, upkeep);
    }

    Head withRows(long withStatics, boolean staticRow) {
        return new Head(cells, renderedAt, hasRanges, withStatics, staticRow, upkeep);
    }

    byte[] toBytes() {
        ByteSink out = new ByteSink();
        RowBytes.write(out, cells);
        VarInts.writeUnsigned(out, renderedAt);
        VarInts.writeUnsigned(out.put(hasRanges ? 1 : 0), rowsWithStatics);
        upkeep.write(out.put(hasStaticRow ? 1 : 0));
        return out.toArray();
    }

    static Head read(ByteBuffer in) {
        return new Head(
                RowBytes.read(in),
                VarInts.readUnsigned(in),
                in.get() != 0,
                VarInts.readUnsigned(in),
                in.get() != 0,
                Upkeep.read(in));
    }
}
