package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.merge.RowBytes;
import io.tailrace.events.RowImage;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row in the store, with enough beside it to give back the image that was last emitted.
 *
 * @param clustering as first seen, since the key bytes of its events must not change; null for a static-only row
 * @param renderedAt the second at which the image was taken; it never falls
 * @param shape of the image, see {@link StoredTable#shape}; 0 if the row is not shown, or {@link #UNSENT}
 * @param statics the static values in the image; null unless it was shown while the partition had live static cells
 */
public record StoredRow(
        @Nullable List<ByteString> clustering,
        Row row,
        long renderedAt,
        long shape,
        @Nullable Map<String, ByteString> statics,
        DueTimes due,
        EmitState emitState) {
    /** The shape of a row that a shadow generation would show. */
    public static final long UNSENT = 2;

    public static StoredRow absent(@Nullable List<ByteString> clustering) {
        return new StoredRow(clustering, Row.EMPTY, 0, 0, null, DueTimes.NONE, EmitState.SETTLED);
    }

    public boolean isShown() {
        return shape != 0;
    }

    /** Null if sinks hold nothing of it. */
    public @Nullable EmittedRow emitted(StoredTable table, PartitionKey key) {
        if (emitState.status() == EmitState.Status.SETTLED) {
            return isShown() && shape != UNSENT ? new EmittedRow(image(table, key), shape, emitState.refill()) : null;
        }
        Map<String, ByteString> values = emitState.values();
        return values == null
                ? null
                : new EmittedRow(new RowImage(key, clustering, values), emitState.shape(), emitState.refill());
    }

    public RowImage image(StoredTable table, PartitionKey key) {
        Map<String, ByteString> values = table.values(row, renderedAt);
        if (statics != null) {
            values.putAll(statics);
        }
        return new RowImage(key, clustering, values);
    }

    /** Whether it is one of {@link StoredHead#rowsWithStatics}. */
    public boolean isCounted() {
        return clustering != null && statics != null;
    }

    public StoredRow with(Row otherRow, DueTimes otherDue) {
        return new StoredRow(clustering, otherRow, renderedAt, shape, statics, otherDue, emitState);
    }

    public StoredRow with(EmitState otherState) {
        return new StoredRow(clustering, row, renderedAt, shape, statics, due, otherState);
    }

    public byte[] toBytes() {
        ByteSink out = new ByteSink();
        VarInts.writeSigned(out, clustering == null ? -1 : clustering.size());
        if (clustering != null) {
            clustering.forEach(value -> VarInts.writeBytes(out, value));
        }
        RowBytes.write(out, row);
        VarInts.writeUnsigned(out, renderedAt);
        VarInts.writeUnsigned(out, shape);
        writeValues(out, statics);
        due.write(out);
        emitState.write(out);
        return out.toArray();
    }

    static void writeValues(ByteSink out, @Nullable Map<String, ByteString> values) {
        VarInts.writeSigned(out, values == null ? -1 : values.size());
        if (values != null) {
            values.forEach((name, value) -> {
                VarInts.writeBytes(out, ByteString.utf8(name));
                VarInts.writeBytes(out, value);
            });
        }
    }

    public static StoredRow read(ByteBuffer in) {
        return DamagedStateException.unlessReadable("a row", () -> decode(in));
    }

    private static StoredRow decode(ByteBuffer in) {
        return new StoredRow(
                readClustering(in),
                RowBytes.read(in),
                VarInts.readUnsigned(in),
                VarInts.readUnsigned(in),
                readValues(in),
                DueTimes.read(in),
                EmitState.read(in));
    }

    private static @Nullable List<ByteString> readClustering(ByteBuffer in) {
        long size = VarInts.readSigned(in);
        List<ByteString> values = new ArrayList<>();
        while (values.size() < size) {
            values.add(VarInts.readBytes(in));
        }
        return size < 0 ? null : values;
    }

    static @Nullable Map<String, ByteString> readValues(ByteBuffer in) {
        long size = VarInts.readSigned(in);
        Map<String, ByteString> values = new HashMap<>();
        for (long i = 0; i < size; i++) {
            values.put(new String(VarInts.readBytes(in).array(), StandardCharsets.UTF_8), VarInts.readBytes(in));
        }
        return size < 0 ? null : values;
    }
}
