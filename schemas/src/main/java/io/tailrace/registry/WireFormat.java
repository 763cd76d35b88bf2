package io.tailrace.registry;

import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.SerializationException;

/** Confluent's framing of a key or value: a zero byte, the schema's id in four big-endian bytes, then Avro. */
public final class WireFormat {
    /** Where the Avro data starts. */
    public static final int PREFIX_BYTES = 5;

    private static final byte MAGIC = 0;

    private WireFormat() {}

    public static byte[] prefix(int schemaId) {
        byte[] prefix = new byte[PREFIX_BYTES];
        writePrefix(prefix, schemaId);
        return prefix;
    }

    /** At the start of the array. */
    public static void writePrefix(byte[] record, int schemaId) {
        record[0] = MAGIC;
        for (int i = 1; i < PREFIX_BYTES; i++) {
            record[i] = (byte) (schemaId >>> ((PREFIX_BYTES - 1 - i) * Byte.SIZE));
        }
    }

    /**
     * The id of the schema that the bytes were written with.
     *
     * @throws SerializationException if they are not in this format
     */
    public static int schemaId(byte[] bytes) {
        if (bytes.length < PREFIX_BYTES || bytes[0] != MAGIC) {
            boolean json = bytes.length > 0 && (bytes[0] == '{' || bytes[0] == '[');
            throw new SerializationException("The record is not Avro in the schema registry's wire format, which"
                    + " starts with a zero byte and a schema id" + (json ? "; it looks like JSON" : "")
                    + ". Check the topic, and what writes to it.");
        }
        return ByteBuffer.wrap(bytes).getInt(1);
    }
}
