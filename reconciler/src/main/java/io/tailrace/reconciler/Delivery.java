package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a stored row stands with the sinks. Most are {@link #SETTLED}, which takes no byte.
 *
 * @param refill the count of {@link Refills} under which it was last emitted
 * @param shape of what sinks hold while it waits
 * @param values what sinks hold while it waits; null if they hold no row
 */
@SuppressWarnings("EnumOrdinal") // The order of Hold is part of the format.
record Delivery(Hold hold, int refill, long shape, @Nullable Map<String, ByteString> values) {
    static final Delivery SETTLED = settled(0);
    static final Delivery UNFIT = new Delivery(Hold.UNFIT, 0, 0, null);

    enum Hold {
        /** Sinks hold the row's image, if it was emitted. */
        NONE,
        /** Its event was refused with all of its table's, and is tried again. */
        WAITING,
        /** No event can hold it, and sinks hold nothing of it. */
        UNFIT
    }

    static Delivery settled(int refill) {
        return new Delivery(Hold.NONE, refill, 0, null);
    }

    static Delivery waiting(@Nullable Told told) {
        return told == null
                ? new Delivery(Hold.WAITING, 0, 0, null)
                : new Delivery(
                        Hold.WAITING, told.refill(), told.shape(), told.image().values());
    }

    /** Remembers only that sinks hold some row, under a shape that none has. */
    Delivery withoutValues() {
        return values == null ? this : new Delivery(hold, refill, StoredRow.UNSENT, Map.of());
    }

    void write(ByteSink out) {
        if (!equals(SETTLED)) {
            VarInts.writeUnsigned(out.put(hold.ordinal()), refill);
            VarInts.writeUnsigned(out, shape);
            StoredRow.writeValues(out, values);
        }
    }

    static Delivery read(ByteBuffer in) {
        return in.hasRemaining()
                ? new Delivery(
                        Hold.values()[in.get()],
                        (int) VarInts.readUnsigned(in),
                        VarInts.readUnsigned(in),
                        StoredRow.readValues(in))
                : SETTLED;
    }
}
