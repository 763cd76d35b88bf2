package io.tailrace.agent.decode;

import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Deletion;
import java.nio.ByteBuffer;

/** The minimums from which timestamps, seconds and TTLs are counted. Every sum may wrap around. */
public record TimeBase(long timestamp, int second, int ttl) {
    /** 2015-09-22T00:00Z, from which the minimums themselves are counted. */
    private static final int EPOCH_SECOND = 1_442_880_000;

    public static TimeBase read(ByteBuffer in) {
        return new TimeBase(
                VarInts.readUnsigned(in) + EPOCH_SECOND * 1_000_000L,
                (int) VarInts.readUnsigned(in) + EPOCH_SECOND,
                (int) VarInts.readUnsigned(in));
    }

    long readTimestamp(ByteBuffer in) {
        return timestamp + VarInts.readUnsigned(in);
    }

    /** Unsigned, as in version 8. Version 7 never writes a second that would read differently. */
    long readSecond(ByteBuffer in) {
        return Integer.toUnsignedLong(second + (int) VarInts.readUnsigned(in));
    }

    int readTtl(ByteBuffer in) {
        int value = ttl + (int) VarInts.readUnsigned(in);
        if (value <= 0) {
            throw new IllegalArgumentException("an expiring cell has no TTL");
        }
        return value;
    }

    public Deletion readDeletion(ByteBuffer in) {
        Deletion deletion = new Deletion(readTimestamp(in), readSecond(in));
        return deletion.isNone() ? Deletion.NONE : deletion;
    }
}
