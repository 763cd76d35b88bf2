package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Cell;
import java.nio.ByteBuffer;

/**
 * The timers of one stored value. Times are seconds since the epoch, and {@link Cell#NEVER} where no timer is set.
 *
 * @param lag the most that a tombstone or expired cell in the value came after its death. The horizon counts from
 *     arrival, and this is what is kept of arrival times.
 */
record Upkeep(long expiry, long purge, long lag) {
    static final Upkeep NONE = new Upkeep(Cell.NEVER, Cell.NEVER, 0);

    Upkeep afterArrival(long firstDeath, long now) {
        return firstDeath < now - lag ? new Upkeep(expiry, purge, now - firstDeath) : this;
    }

    Upkeep withoutExpiry() {
        return new Upkeep(Cell.NEVER, purge, lag);
    }

    Upkeep withoutPurge() {
        return new Upkeep(expiry, Cell.NEVER, lag);
    }

    void write(ByteSink out) {
        // NEVER is the usual value, and this way it takes one byte.
        VarInts.writeUnsigned(out, expiry == Cell.NEVER ? 0 : expiry + 1);
        VarInts.writeUnsigned(out, purge == Cell.NEVER ? 0 : purge + 1);
        VarInts.writeUnsigned(out, lag);
    }

    static Upkeep read(ByteBuffer in) {
        return new Upkeep(readSecond(in), readSecond(in), VarInts.readUnsigned(in));
    }

    private static long readSecond(ByteBuffer in) {
        long stored = VarInts.readUnsigned(in);
        return stored == 0 ? Cell.NEVER : stored - 1;
    }
}
