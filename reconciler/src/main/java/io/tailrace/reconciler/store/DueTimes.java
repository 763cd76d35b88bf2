package io.tailrace.reconciler.store;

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
public record DueTimes(long expiry, long purge, long lag) {
    public static final DueTimes NONE = new DueTimes(Cell.NEVER, Cell.NEVER, 0);

    public DueTimes afterArrival(long firstDeath, long now) {
        return firstDeath < now - lag ? new DueTimes(expiry, purge, now - firstDeath) : this;
    }

    /** Timers are only brought forward. One that is too early fires in vain, and is set again. */
    public DueTimes noLaterThan(long otherExpiry, long otherPurge) {
        return new DueTimes(Math.min(expiry, otherExpiry), Math.min(purge, otherPurge), lag);
    }

    public DueTimes withoutExpiry() {
        return new DueTimes(Cell.NEVER, purge, lag);
    }

    public DueTimes withoutPurge() {
        return new DueTimes(expiry, Cell.NEVER, lag);
    }

    void write(ByteSink out) {
        // NEVER is the usual value, and this way it takes one byte.
        VarInts.writeUnsigned(out, expiry == Cell.NEVER ? 0 : expiry + 1);
        VarInts.writeUnsigned(out, purge == Cell.NEVER ? 0 : purge + 1);
        VarInts.writeUnsigned(out, lag);
    }

    static DueTimes read(ByteBuffer in) {
        return new DueTimes(readSecond(in), readSecond(in), VarInts.readUnsigned(in));
    }

    private static long readSecond(ByteBuffer in) {
        long stored = VarInts.readUnsigned(in);
        return stored == 0 ? Cell.NEVER : stored - 1;
    }
}
