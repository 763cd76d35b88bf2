package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
import io.tailrace.reconciler.state.Timers;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredHead;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A partition's {@link StoredHead} while it is worked on. A table without clustering columns has no use for one. */
final class PartitionHead {
    private final TaskState task;
    private final StoredTable table;
    private final ByteString dataKey;
    private final StoredHead stored;
    private StoredHead head;

    /** The timers that are in the queues. */
    private DueTimes armed;

    private @Nullable Map<String, ByteString> statics;

    PartitionHead(TaskState task, StoredTable table, ByteString partition) {
        this.task = task;
        this.table = table;
        this.dataKey = StoreKeys.within(partition, StoreKeys.Kind.HEAD, ByteString.EMPTY);
        ByteBuffer bytes = table.clustering().isEmpty() ? null : task.store().get(dataKey);
        this.stored = bytes == null ? StoredHead.NONE : StoredHead.read(bytes);
        this.armed = stored.upkeep();
        this.head = stored.withCells(table.clean(stored.cells()), stored.renderedAt(), armed);
        this.statics = render(head.cells(), head.renderedAt());
    }

    Deletion deletion() {
        return head.cells().deletion();
    }

    /** The static values that rows show; null if no static cell is live. Excluded columns are live without a value. */
    @Nullable
    Map<String, ByteString> statics() {
        return statics;
    }

    boolean hasRanges() {
        return head.hasRanges();
    }

    void setHasRanges(boolean any) {
        head = head.withRanges(any);
    }

    long rowsWithStatics() {
        return head.rowsWithStatics();
    }

    boolean hasStaticRow() {
        return head.hasStaticRow();
    }

    /** Notes that a row went from one state to another. */
    void count(StoredRow before, StoredRow after) {
        int change = (after.isCounted() ? 1 : 0) - (before.isCounted() ? 1 : 0);
        head = head.withRows(
                head.rowsWithStatics() + change, after.clustering() == null ? after.isShown() : head.hasStaticRow());
    }

    /** This and the two methods after it return whether rows look different now. */
    boolean merge(Row written) {
        Row merged = table.clean(table.merge(head.cells(), written));
        if (merged.equals(head.cells())) {
            return false;
        }
        int excess = task.limit()
                .excessOfHead(
                        head.withCells(merged, head.renderedAt(), head.upkeep()).toBytes());
        return replace(
                excess > 0 ? task.limit().shed(table, merged, excess) : merged,
                head.upkeep().afterArrival(written.firstDeath(), task.clocks().wallSecond()));
    }

    boolean expire() {
        armed = armed.withoutExpiry();
        return replace(head.cells(), armed);
    }

    boolean purge() {
        armed = armed.withoutPurge();
        return replace(head.cells().filter(task.timers().withinHorizon(table, armed)), armed);
    }

    void postponePurge(long second) {
        armed = armed.withoutPurge();
        head = head.withCells(head.cells(), head.renderedAt(), Timers.planAt(armed, Cell.NEVER, second));
    }

    void save() {
        if (head.equals(stored) && armed.equals(stored.upkeep())) {
            return;
        }
        if (head.isEmpty()) {
            task.store().delete(dataKey);
            task.timers().cancel(dataKey, armed);
        } else {
            task.store().put(dataKey, head.toBytes());
            task.timers().arm(dataKey, armed, head.upkeep());
        }
    }

    private boolean replace(Row cells, DueTimes upkeep) {
        long now = Math.max(head.renderedAt(), task.progress().expirySecond(table));
        Map<String, ByteString> rendered = render(cells, now);
        boolean differs = cells.deletion().timestamp() > deletion().timestamp() || !Objects.equals(rendered, statics);
        head = head.withCells(cells, now, task.timers().plan(table, upkeep, cells.nextExpiry(now), cells.firstDeath()));
        statics = rendered;
        return differs;
    }

    private @Nullable Map<String, ByteString> render(Row cells, long now) {
        return table.isLive(cells, now) ? table.values(cells, now) : null;
    }
}
