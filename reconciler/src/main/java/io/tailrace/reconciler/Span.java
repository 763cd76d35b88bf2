package io.tailrace.reconciler;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The keys, or sort keys, from the first up to but not including the second. */
record Span(ByteString from, ByteString until) {
    static final Span EVERYTHING = new Span(ByteString.EMPTY, Keys.BEYOND);

    boolean isEmpty() {
        return from.compareTo(until) >= 0;
    }

    boolean contains(ByteString position) {
        return from.compareTo(position) <= 0 && position.compareTo(until) < 0;
    }

    Span intersection(Span other) {
        return new Span(max(from, other.from), min(until, other.until));
    }

    /** The least span that holds both. */
    Span hull(@Nullable Span other) {
        return other == null ? this : new Span(min(from, other.from), max(until, other.until));
    }

    void write(ByteSink out) {
        VarInts.writeBytes(out, from);
        VarInts.writeBytes(out, until);
    }

    static Span read(ByteBuffer in) {
        return new Span(VarInts.readBytes(in), VarInts.readBytes(in));
    }

    private static ByteString min(ByteString left, ByteString right) {
        return left.compareTo(right) <= 0 ? left : right;
    }

    private static ByteString max(ByteString left, ByteString right) {
        return left.compareTo(right) >= 0 ? left : right;
    }
}
