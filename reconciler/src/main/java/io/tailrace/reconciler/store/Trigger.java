package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.events.Cause;
import java.nio.ByteBuffer;

/**
 * Why rows are looked at, as their events will say.
 *
 * @param timestamp in microseconds
 */
@SuppressWarnings("EnumOrdinal") // The order of Cause is part of the format.
public record Trigger(Cause cause, long timestamp) {
    public ByteSink write(ByteSink out) {
        return out.put(cause.ordinal()).putFixed(timestamp, Long.BYTES);
    }

    public static Trigger read(ByteBuffer in) {
        return new Trigger(Cause.values()[in.get()], in.getLong());
    }
}
