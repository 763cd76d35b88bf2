package io.tailrace.core.bytes;

import java.nio.ByteBuffer;

/** Cassandra's variable-length integers: the first byte's leading ones count the bytes that follow. */
public final class VarInts {
    private VarInts() {}

    public static long readUnsigned(ByteBuffer in) {
        int first = in.get();
        if (first >= 0) {
            return first;
        }
        int following = Integer.numberOfLeadingZeros(~first) - 24;
        long value = first & (0xff >> following);
        for (int i = 0; i < following; i++) {
            value = (value << Byte.SIZE) | (in.get() & 0xff);
        }
        return value;
    }

    public static long readSigned(ByteBuffer in) {
        long zigZag = readUnsigned(in);
        return (zigZag >>> 1) ^ -(zigZag & 1);
    }

    /** A value after its length. */
    public static ByteString readBytes(ByteBuffer in) {
        return ByteString.read(in, Math.toIntExact(readUnsigned(in)));
    }

    public static void writeUnsigned(ByteSink out, long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(value | 1);
        int following = (bits - 1) / 7;
        if (following >= Long.BYTES) {
            out.put(0xff).putFixed(value, Long.BYTES);
        } else {
            long leadingOnes = (long) ((0xff00 >> following) & 0xff) << (following * Byte.SIZE);
            out.putFixed(leadingOnes | value, following + 1);
        }
    }

    public static void writeSigned(ByteSink out, long value) {
        writeUnsigned(out, (value << 1) ^ (value >> 63));
    }

    public static void writeBytes(ByteSink out, ByteString value) {
        writeUnsigned(out, value.size());
        out.put(value);
    }
}
