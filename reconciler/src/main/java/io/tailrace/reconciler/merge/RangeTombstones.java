package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.CellFilter;
import io.tailrace.core.merge.Deletion;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.RangePage;
import io.tailrace.reconciler.store.RangePage.Fragment;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One partition's range tombstones, in pages. Each page is stored under the position at which it ends, the last one
 * under {@link StoreKeys#BEYOND}, so one seek finds the tombstone over a row however many there are.
 *
 * <p>Pages keep their keys while their content changes. A key for each tombstone would leave a trail of deleted keys
 * behind a queue, and each seek would have to step over all of them.
 */
final class RangeTombstones {
    private static final int PAGE_FRAGMENTS = 32;

    /** Clustering values can be long. A page is cut at this size too, so that it always fits the changelog. */
    private static final int PAGE_BYTES = 16 << 10;

    private final TaskState task;
    private final StoredTable table;
    private final ByteString partition;

    /** The page last read, and the positions for which it is known to be the right one. */
    private @Nullable Span cachedFor;

    private RangePage cached = RangePage.EMPTY;

    RangeTombstones(TaskState task, StoredTable table, ByteString partition) {
        this.task = task;
        this.table = table;
        this.partition = partition;
    }

    /** Adds a tombstone, and returns where rows must be looked over for it. */
    @Nullable
    Span add(Span span, Deletion deletion) {
        Span toSweep = null;
        List<Fragment> carried = List.of();
        long carriedLag = 0;
        for (ByteString from = span.from(); from.compareTo(span.until()) < 0; ) {
            ByteString end = seek(from);
            RangePage page = cached;
            List<Fragment> old =
                    Stream.concat(carried.stream(), page.fragments().stream()).toList();
            RangePage.Overlay overlay = RangePage.overlay(old, span.intersection(new Span(from, end)), deletion);
            toSweep = overlay.toSweep() == null ? toSweep : overlay.toSweep().hull(toSweep);
            long lag = Math.max(page.due().lag(), carriedLag);
            DueTimes due = new DueTimes(Cell.NEVER, page.due().purge(), lag)
                    .afterArrival(deletion.second(), task.clock().wallSecond());
            // A page that the tombstone has flattened joins the next, or the next wide one would visit both again.
            if (end.compareTo(span.until()) < 0 && overlay.fragments().size() == 1) {
                remove(end, due);
                carried = overlay.fragments();
                carriedLag = due.lag();
            } else {
                if (!overlay.fragments().equals(page.fragments())) {
                    saveSplitting(end, overlay.fragments(), due);
                }
                carried = List.of();
            }
            from = end;
        }
        return toSweep;
    }

    Deletion covering(ByteString position) {
        Fragment fragment = find(position);
        return fragment == null ? Deletion.NONE : fragment.deletion();
    }

    /** Notes that the row at the position has outlived the tombstone over it. */
    void occupy(ByteString position) {
        Fragment fragment = find(position);
        if (fragment != null && !fragment.occupied()) {
            List<Fragment> fragments = new ArrayList<>(cached.fragments());
            fragments.set(fragments.indexOf(fragment), new Fragment(fragment.span(), fragment.deletion(), true));
            save(seek(position), fragments, cached.due());
        }
    }

    /** Forgets the tombstones of one page that have passed the horizon. Returns whether the partition has any page left. */
    boolean purge(ByteString end) {
        RangePage page = read(end);
        DueTimes due = page.due().withoutPurge();
        CellFilter filter = task.timers().withinHorizon(table, due);
        List<Fragment> kept = page.fragments().stream()
                .filter(fragment -> !fragment.deletion().filter(filter).isNone())
                .toList();
        if (kept.isEmpty() && !end.equals(StoreKeys.BEYOND)) {
            remove(end, due);
        } else {
            save(end, kept, due);
        }
        if (read(StoreKeys.BEYOND).fragments().isEmpty()
                && seek(ByteString.EMPTY).equals(StoreKeys.BEYOND)) {
            remove(StoreKeys.BEYOND, cached.due());
            return false;
        }
        return true;
    }

    /** Has the page's purge timer, which has fired, fire again later. */
    void postponePurge(ByteString end, long second) {
        RangePage page = read(end);
        DueTimes armed = page.due().withoutPurge();
        write(end, page.fragments(), armed, armed.noLaterThan(Cell.NEVER, second));
    }

    private @Nullable Fragment find(ByteString position) {
        seek(position);
        return cached.fragments().stream()
                .filter(fragment -> fragment.span().contains(position))
                .findFirst()
                .orElse(null);
    }

    /** Reads the page that holds the position, and returns its end. */
    private ByteString seek(ByteString position) {
        if (cachedFor == null || !cachedFor.contains(position)) {
            List<ByteString> found =
                    task.store().keys(StoreKeys.next(key(position)), StoreKeys.next(key(StoreKeys.BEYOND)), 1);
            ByteString end = found.isEmpty()
                    ? StoreKeys.BEYOND
                    : StoreKeys.locate(found.get(0)).position();
            cached = read(end);
            cachedFor = new Span(position, end);
        }
        return cachedFor.until();
    }

    private RangePage read(ByteString end) {
        ByteBuffer stored = task.store().get(key(end));
        return stored == null ? RangePage.EMPTY : RangePage.read(stored);
    }

    private void saveSplitting(ByteString end, List<Fragment> fragments, DueTimes due) {
        int size = fragments.size();
        int bytes = fragments.stream()
                .mapToInt(fragment ->
                        fragment.span().from().size() + fragment.span().until().size())
                .sum();
        if (size > PAGE_FRAGMENTS || (size > 1 && bytes > PAGE_BYTES)) {
            saveSplitting(fragments.get(size / 2).span().from(), fragments.subList(0, size / 2), due.withoutPurge());
            saveSplitting(end, fragments.subList(size / 2, size), due);
        } else {
            save(end, fragments, due);
        }
    }

    private void save(ByteString end, List<Fragment> fragments, DueTimes armed) {
        write(end, fragments, armed, task.timers().plan(table, armed, Cell.NEVER, RangePage.firstDeath(fragments)));
    }

    private void write(ByteString end, List<Fragment> fragments, DueTimes armed, DueTimes planned) {
        task.store().put(key(end), new RangePage(fragments, planned).toBytes());
        task.timers().arm(key(end), armed, planned);
        cachedFor = null;
    }

    private void remove(ByteString end, DueTimes armed) {
        task.store().delete(key(end));
        task.timers().cancel(key(end), armed);
        cachedFor = null;
    }

    private ByteString key(ByteString end) {
        return StoreKeys.within(partition, StoreKeys.Kind.RANGES, end);
    }
}
