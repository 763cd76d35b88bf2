package io.tailrace.scylla.log;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.ValueParts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes cells that share a timestamp and a lifetime. */
public record CellFactory(long timestamp, int ttl, long expiry) {
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** The log has no expiry time, so the TTL counts from the timestamp. */
    public static CellFactory writtenAt(long timestamp, int ttl) {
        return new CellFactory(timestamp, ttl, ttl == 0 ? Cell.NEVER : second(timestamp) + ttl);
    }

    public static Deletion deletion(long timestamp) {
        return new Deletion(timestamp, second(timestamp));
    }

    private static long second(long timestamp) {
        return Math.floorDiv(timestamp, MICROS_PER_SECOND);
    }

    public Cell live(ByteString value) {
        return new Cell(timestamp, ttl, expiry, value);
    }

    Cell tombstone() {
        return Cell.tombstone(timestamp, second(timestamp));
    }

    /** The elements of a value as SELECT shows it. A null field is no element, and a list gets keys that keep its order. */
    public List<Elements.Element> elements(CqlType type, ByteString frozen) {
        List<@Nullable ByteString> parts = ValueParts.split(type, frozen);
        List<Elements.Element> elements = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            ByteString part = parts.get(i);
            if (part == null) {
                continue;
            }
            if (type instanceof CqlType.SetOf) {
                elements.add(new Elements.Element(part, live(ByteString.EMPTY)));
            } else if (type instanceof CqlType.UserType) {
                elements.add(new Elements.Element(
                        new ByteSink().putFixed(i, Short.BYTES).toByteString(), live(part)));
            } else if (type instanceof CqlType.ListOf) {
                elements.add(new Elements.Element(countingTimeuuid(i), live(part)));
            } else if (i % 2 == 1) {
                elements.add(new Elements.Element(requireNonNull(parts.get(i - 1), "a map's key"), live(part)));
            }
        }
        return elements;
    }

    private static ByteString countingTimeuuid(long count) {
        long version = 0x1000;
        return new ByteSink()
                .putFixed(count << Integer.SIZE | version, Long.BYTES)
                .putFixed(Long.MIN_VALUE, Long.BYTES)
                .toByteString();
    }
}
