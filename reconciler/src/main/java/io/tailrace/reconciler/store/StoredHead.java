package io.tailrace.reconciler.store;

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
public record StoredHead(
        Row cells, long renderedAt, boolean hasRanges, long rowsWithStatics, boolean hasStaticRow, DueTimes due) {
    public static final StoredHead NONE = new StoredHead(Row.EMPTY, 0, false, 0, false, DueTimes.NONE);

    public byte[] toBytes() {
        ByteSink out = new ByteSink();
        RowBytes.write(out, cells);
        VarInts.writeUnsigned(out, renderedAt);
        VarInts.writeUnsigned(out.put(hasRanges ? 1 : 0), rowsWithStatics);
        due.write(out.put(hasStaticRow ? 1 : 0));
        return out.toArray();
    }

    public static StoredHead read(ByteBuffer in) {
        return DamagedStateException.unlessReadable("a partition", () -> decode(in));
    }

    private static StoredHead decode(ByteBuffer in) {
        return new StoredHead(
                RowBytes.read(in),
                VarInts.readUnsigned(in),
                in.get() != 0,
                VarInts.readUnsigned(in),
                in.get() != 0,
                DueTimes.read(in));
    }
}
