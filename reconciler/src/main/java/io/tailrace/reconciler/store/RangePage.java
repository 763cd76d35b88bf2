package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.RowBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of one partition's range tombstones, as fragments that are sorted and do not overlap. */
public record RangePage(List<Fragment> fragments, DueTimes due) {
    public static final RangePage EMPTY = new RangePage(List.of(), DueTimes.NONE);

    /** @param occupied whether a row may have outlived the deletion, so that a newer one must look here again */
    public record Fragment(Span span, Deletion deletion, boolean occupied) {}

    /** @param toSweep where rows may be affected */
    public record Overlay(
            List<Fragment> fragments, @Nullable Span toSweep) {}

    /** Lays a deletion over the fragments; the later timestamp wins at each position. */
    public static Overlay overlay(List<Fragment> fragments, Span span, Deletion deletion) {
        List<Fragment> result = new ArrayList<>();
        Span toSweep = null;
        ByteString reached = ByteString.EMPTY;
        List<Fragment> withGaps = new ArrayList<>();
        for (Fragment fragment : fragments) {
            withGaps.add(new Fragment(new Span(reached, fragment.span().from()), Deletion.NONE, true));
            withGaps.add(fragment);
            reached = fragment.span().until();
        }
        withGaps.add(new Fragment(new Span(reached, StoreKeys.BEYOND), Deletion.NONE, true));
        for (Fragment old : withGaps) {
            Span shared = old.span().intersection(span);
            if (shared.isEmpty() || deletion.timestamp() <= old.deletion().timestamp()) {
                append(result, old);
                continue;
            }
            append(result, new Fragment(new Span(old.span().from(), shared.from()), old.deletion(), old.occupied()));
            append(result, new Fragment(shared, deletion, false));
            append(result, new Fragment(new Span(shared.until(), old.span().until()), old.deletion(), old.occupied()));
            toSweep = old.occupied() ? shared.hull(toSweep) : toSweep;
        }
        return new Overlay(result, toSweep);
    }

    private static void append(List<Fragment> fragments, Fragment next) {
        if (next.span().isEmpty() || next.deletion().isNone()) {
            return;
        }
        Fragment last = fragments.isEmpty() ? null : fragments.get(fragments.size() - 1);
        if (last != null
                && last.span().until().equals(next.span().from())
                && last.deletion().equals(next.deletion())
                && last.occupied() == next.occupied()) {
            fragments.set(
                    fragments.size() - 1,
                    new Fragment(last.span().hull(next.span()), last.deletion(), last.occupied()));
        } else {
            fragments.add(next);
        }
    }

    public static long firstDeath(List<Fragment> fragments) {
        return fragments.stream()
                .mapToLong(fragment -> fragment.deletion().second())
                .min()
                .orElse(Cell.NEVER);
    }

    public byte[] toBytes() {
        ByteSink out = new ByteSink();
        due.write(out);
        for (Fragment fragment : fragments) {
            fragment.span().write(out);
            RowBytes.writeDeletion(out, fragment.deletion());
            out.put(fragment.occupied() ? 1 : 0);
        }
        return out.toArray();
    }

    public static RangePage read(ByteBuffer in) {
        return DamagedStateException.unlessReadable("a range tombstone", () -> decode(in));
    }

    private static RangePage decode(ByteBuffer in) {
        DueTimes due = DueTimes.read(in);
        List<Fragment> fragments = new ArrayList<>();
        while (in.hasRemaining()) {
            fragments.add(new Fragment(Span.read(in), RowBytes.readDeletion(in), in.get() != 0));
        }
        return new RangePage(fragments, due);
    }
}
