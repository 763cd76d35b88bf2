package io.tailrace.reconciler.output;

import java.nio.ByteBuffer;
import org.apache.kafka.common.Uuid;

/**
 * The row topic that one task has written a table to.
 *
 * @param logStart the sum of its log start offsets at that time
 * @param isWhole whether all tasks have filled it, which only the first task learns
 */
record WrittenTopic(Uuid id, long logStart, boolean isWhole) {
    /** There was no topic to write to. */
    static final WrittenTopic NONE = new WrittenTopic(Uuid.ZERO_UUID, 0, false);

    /** In state from a release that kept no topic ids. */
    static final WrittenTopic UNKNOWN = new WrittenTopic(Uuid.ZERO_UUID, 0, true);

    /** Stored 0 and 1 both mean that it is being filled. */
    private static final byte WHOLE = 2;

    boolean is(Uuid otherId, long otherLogStart) {
        return id.equals(otherId) && logStart == otherLogStart;
    }

    byte[] toBytes() {
        ByteBuffer out = ByteBuffer.allocate(3 * Long.BYTES + 1);
        out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        return out.put(isWhole ? WHOLE : 0).putLong(logStart).array();
    }

    static WrittenTopic read(ByteBuffer in) {
        Uuid id = new Uuid(in.getLong(), in.getLong());
        boolean isWhole = in.get() == WHOLE;
        return new WrittenTopic(id, in.hasRemaining() ? in.getLong() : 0, isWhole);
    }
}
