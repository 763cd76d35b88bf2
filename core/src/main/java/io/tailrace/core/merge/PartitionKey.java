package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A partition key. Cassandra tells partitions apart by the raw bytes alone.
 *
 * @param raw the only component, or each component between a two-byte length and a zero byte
 */
public record PartitionKey(ByteString raw, List<ByteString> components) {
    public static PartitionKey of(List<ByteString> components) {
        if (components.size() == 1) {
            return new PartitionKey(components.get(0), components);
        }
        ByteSink out = new ByteSink();
        for (ByteString component : components) {
            out.putFixed(component.size(), Short.BYTES).put(component).put(0);
        }
        return new PartitionKey(out.toByteString(), components);
    }

    public static PartitionKey parse(ByteString raw, int componentCount) {
        if (componentCount == 1) {
            return new PartitionKey(raw, List.of(raw));
        }
        ByteBuffer in = raw.buffer();
        List<ByteString> components = new ArrayList<>(componentCount);
        try {
            for (int i = 0; i < componentCount; i++) {
                components.add(ByteString.read(in, Short.toUnsignedInt(in.getShort())));
                if (in.get() != 0) {
                    throw new IllegalArgumentException("a partition key's component does not end in a zero");
                }
            }
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("a partition key has fewer than " + componentCount + " components", e);
        }
        if (in.hasRemaining()) {
            throw new IllegalArgumentException("a partition key has more than " + componentCount + " components");
        }
        return new PartitionKey(raw, components);
    }
}
