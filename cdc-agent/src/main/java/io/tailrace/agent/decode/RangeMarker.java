package io.tailrace.agent.decode;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change.Bound;
import java.util.List;

/**
 * A place between rows where a range deletion ends, or starts, or one gives way to the next.
 *
 * @param after whether it lies after the rows that start with the prefix, rather than before them
 */
public record RangeMarker(List<ByteString> prefix, boolean after, boolean closes, boolean opens) {
    private static final int EXCLUSIVE_END = 0;
    private static final int INCLUSIVE_START = 1;
    private static final int EXCLUSIVE_END_INCLUSIVE_START = 2;
    private static final int INCLUSIVE_END_EXCLUSIVE_START = 5;
    private static final int INCLUSIVE_END = 6;
    private static final int EXCLUSIVE_START = 7;

    static RangeMarker of(int kind, List<ByteString> prefix) {
        return switch (kind) {
            case EXCLUSIVE_END -> new RangeMarker(prefix, false, true, false);
            case INCLUSIVE_START -> new RangeMarker(prefix, false, false, true);
            case EXCLUSIVE_END_INCLUSIVE_START -> new RangeMarker(prefix, false, true, true);
            case INCLUSIVE_END_EXCLUSIVE_START -> new RangeMarker(prefix, true, true, true);
            case INCLUSIVE_END -> new RangeMarker(prefix, true, true, false);
            case EXCLUSIVE_START -> new RangeMarker(prefix, true, false, true);
            default -> throw new IllegalArgumentException("a range bound is of the unknown kind " + kind);
        };
    }

    public Bound asStart() {
        return new Bound(prefix, !after);
    }

    public Bound asEnd() {
        return new Bound(prefix, after);
    }
}
