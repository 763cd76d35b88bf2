package io.tailrace.events.encoding;

import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Encoder;

/**
 * Writes one record at a time in the registry's wire format, into an array that it reuses. Avro's own encoders would
 * copy it through a stream. Not thread-safe.
 */
public final class AvroOut extends BinaryEncoder {
    /** An array that one large record has grown beyond this is let go. */
    private static final int KEPT_BYTES = 1 << 16;

    private static final int FIRST_BYTES = 128;
    private static final int MAX_NUMBER_BYTES = 10;

    @FunctionalInterface
    public interface Body {
        void write(Encoder out) throws IOException;
    }

    private byte[] bytes = new byte[FIRST_BYTES];
    private int size;

    public byte[] write(int schemaId, Body body) {
        WireFormat.writePrefix(bytes, schemaId);
        return writeFrom(WireFormat.PREFIX_BYTES, body);
    }

    /** Fields that many records have alike, for {@link Encoder#writeFixed(byte[])}. */
    public static byte[] strings(String... fields) {
        return new AvroOut().writeFrom(0, out -> {
            for (String field : fields) {
                out.writeString(field);
            }
        });
    }

    private byte[] writeFrom(int start, Body body) {
        size = start;
        try {
            body.write(this);
            return Arrays.copyOf(bytes, size);
        } catch (IOException e) {
            throw new UncheckedIOException("writing to memory failed", e);
        } finally {
            if (bytes.length > KEPT_BYTES) {
                bytes = new byte[FIRST_BYTES];
            }
        }
    }

    public static void writeNullable(Encoder out, boolean present, long value) throws IOException {
        out.writeIndex(present ? CqlValueWriter.PRESENT : CqlValueWriter.NULL);
        if (present) {
            out.writeLong(value);
        }
    }

    @Override
    public void writeBoolean(boolean value) {
        reserve(1);
        bytes[size++] = (byte) (value ? 1 : 0);
    }

    @Override
    protected void writeZero() {
        writeBoolean(false);
    }

    @Override
    public void writeInt(int value) {
        reserve(MAX_NUMBER_BYTES);
        size += BinaryData.encodeInt(value, bytes, size);
    }

    @Override
    public void writeLong(long value) {
        reserve(MAX_NUMBER_BYTES);
        size += BinaryData.encodeLong(value, bytes, size);
    }

    @Override
    public void writeFloat(float value) {
        reserve(Float.BYTES);
        size += BinaryData.encodeFloat(value, bytes, size);
    }

    @Override
    public void writeDouble(double value) {
        reserve(Double.BYTES);
        size += BinaryData.encodeDouble(value, bytes, size);
    }

    @Override
    public void writeFixed(byte[] source, int start, int length) {
        reserve(length);
        System.arraycopy(source, start, bytes, size, length);
        size += length;
    }

    @Override
    public int bytesBuffered() {
        return 0;
    }

    @Override
    public void flush() {}

    private void reserve(int more) {
        if (more > bytes.length - size) {
            grow(more);
        }
    }

    private void grow(int more) {
        // What follows a large value is mostly small, and should not double the array again.
        bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size + KEPT_BYTES / 16, more), bytes.length * 2));
    }
}
