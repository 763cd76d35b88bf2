package io.tailrace.events;

/** A record's key and value in the registry's wire format. */
@SuppressWarnings("ArrayRecordComponent") // They go straight to Kafka, and are never compared.
public record EncodedRecord(byte[] key, byte[] value) {
    public int size() {
        return key.length + value.length;
    }
}
