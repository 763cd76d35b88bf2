package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a stored row stands with the sinks. Most are {@link #SETTLED}, which takes no byte.
 *
 * @param refill the count of {@code RefillCounts} under which it was last emitted
 * @param shape of what sinks hold while it waits
 * @param values what sinks hold while it waits; null if they hold no row
 */
@SuppressWarnings("EnumOrdinal")
public // The order of Hold is part of the format.
record EmitState(
        Hold hold, int refill, long shape, @Nullable Map<String, ByteString> values) {
    public static final EmitState SETTLED = settled(0);
    public static final EmitState UNFIT = new EmitState(Hold.UNFIT, 0, 0, null);

    public enum Hold {
        /** Sinks hold the row's image, if it was emitted. */
        NONE,
        /** Its event was refused with all of its table's, and is tried again. */
        WAITING,
        /** No event can hold it, and sinks hold nothing of it. */
        UNFIT
    }

    public static EmitState settled(int refill) {
        return new EmitState(Hold.NONE, refill, 0, null);
    }

    public static EmitState waiting(@Nullable EmittedRow told) {
        return told == null
                ? new EmitState(Hold.WAITING, 0, 0, null)
                : new EmitState(
                        Hold.WAITING, told.refill(), told.shape(), told.image().values());
    }

    /** Remembers only that sinks hold some row, under a shape that none has. */
    public EmitState withoutValues() {
        return values == null ? this : new EmitState(hold, refill, StoredRow.UNSENT, Map.of());
    }

    void write(ByteSink out) {
        if (!equals(SETTLED)) {
            VarInts.writeUnsigned(out.put(hold.ordinal()), refill);
            VarInts.writeUnsigned(out, shape);
            StoredRow.writeValues(out, values);
        }
    }

    static EmitState read(ByteBuffer in) {
        return in.hasRemaining()
                ? new EmitState(
                        Hold.values()[in.get()],
                        (int) VarInts.readUnsigned(in),
                        VarInts.readUnsigned(in),
                        StoredRow.readValues(in))
                : SETTLED;
    }
}
