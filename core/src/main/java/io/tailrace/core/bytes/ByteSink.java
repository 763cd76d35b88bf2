package io.tailrace.core.bytes;

import java.util.Arrays;

/** A growing big-endian buffer. */
public final class ByteSink {
    private byte[] bytes = new byte[64];
    private int size;

    public ByteSink put(int oneByte) {
        reserve(1);
        bytes[size++] = (byte) oneByte;
        return this;
    }

    public ByteSink put(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    public ByteSink put(ByteString source) {
        return put(source.array(), 0, source.size());
    }

    /** The lowest {@code width} bytes of the value. */
    public ByteSink putFixed(long value, int width) {
        reserve(width);
        for (int shift = (width - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            bytes[size++] = (byte) (value >>> shift);
        }
        return this;
    }

    public int size() {
        return size;
    }

    /** Flips every bit written from the offset on, which reverses the order of a self-delimiting encoding. */
    public void invertFrom(int offset) {
        for (int i = offset; i < size; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    public ByteString toByteString() {
        return ByteString.wrap(toArray());
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), bytes.length * 2));
        }
    }
}
