package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether a stored row's latest event has been emitted. Most are {@link #SETTLED}, which takes no byte.
 *
 * @param refill how often the row topic had been refilled when the row was last emitted
 * @param shape of what sinks hold while it waits
 * @param values what sinks hold while it waits; null if they hold no row
 */
@SuppressWarnings("EnumOrdinal") // The order of Status is part of the format.
public record EmitState(
        Status status, int refill, long shape, @Nullable Map<String, ByteString> values) {
    public static final EmitState SETTLED = settled(0);
    public static final EmitState WITHHELD = new EmitState(Status.WITHHELD, 0, 0, null);

    public enum Status {
        /** Sinks hold the row's image, if it was emitted. */
        SETTLED,
        /** Its event was refused with all of its table's, and is tried again. */
        WAITING,
        /** No event can hold it, and sinks hold nothing of it. */
        WITHHELD
    }

    public static EmitState settled(int refill) {
        return new EmitState(Status.SETTLED, refill, 0, null);
    }

    public static EmitState waiting(@Nullable EmittedRow emitted) {
        return emitted == null
                ? new EmitState(Status.WAITING, 0, 0, null)
                : new EmitState(
                        Status.WAITING,
                        emitted.refill(),
                        emitted.shape(),
                        emitted.image().values());
    }

    /** Remembers only that sinks hold some row, under a shape that none has. */
    public EmitState withoutValues() {
        return values == null ? this : new EmitState(status, refill, StoredRow.UNSENT, Map.of());
    }

    void write(ByteSink out) {
        if (!equals(SETTLED)) {
            VarInts.writeUnsigned(out.put(status.ordinal()), refill);
            VarInts.writeUnsigned(out, shape);
            StoredRow.writeValues(out, values);
        }
    }

    static EmitState read(ByteBuffer in) {
        return in.hasRemaining()
                ? new EmitState(
                        Status.values()[in.get()],
                        (int) VarInts.readUnsigned(in),
                        VarInts.readUnsigned(in),
                        StoredRow.readValues(in))
                : SETTLED;
    }
}
