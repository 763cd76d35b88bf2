package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The keys, or sort keys, from the first up to but not including the second. */
public record Span(ByteString from, ByteString until) {
    public static final Span EVERYTHING = new Span(ByteString.EMPTY, StoreKeys.BEYOND);
    public static final Span EMPTY = new Span(ByteString.EMPTY, ByteString.EMPTY);

    public boolean isEmpty() {
        return from.compareTo(until) >= 0;
    }

    public boolean contains(ByteString position) {
        return from.compareTo(position) <= 0 && position.compareTo(until) < 0;
    }

    public Span intersection(Span other) {
        return new Span(max(from, other.from), min(until, other.until));
    }

    /** The least span that holds both. */
    public Span hull(@Nullable Span other) {
        return other == null ? this : new Span(min(from, other.from), max(until, other.until));
    }

    public void write(ByteSink out) {
        VarInts.writeBytes(out, from);
        VarInts.writeBytes(out, until);
    }

    public static Span read(ByteBuffer in) {
        return new Span(VarInts.readBytes(in), VarInts.readBytes(in));
    }

    private static ByteString min(ByteString left, ByteString right) {
        return left.compareTo(right) <= 0 ? left : right;
    }

    private static ByteString max(ByteString left, ByteString right) {
        return left.compareTo(right) >= 0 ? left : right;
    }
}
