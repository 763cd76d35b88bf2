package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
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
    boolean hasRanges;
    boolean hasStaticRow;

    private final TaskState task;
    private final StoredTable table;
    private final ByteString dataKey;
    private final StoredHead stored;
    private Row cells;
    private long renderedAt;
    private long rowsWithStatics;
    private @Nullable Map<String, ByteString> statics;

    /** The timers that are in the queues. */
    private DueTimes armed;

    private DueTimes planned;

    PartitionHead(TaskState task, StoredTable table, ByteString partition) {
        this.task = task;
        this.table = table;
        dataKey = StoreKeys.within(partition, StoreKeys.Kind.HEAD, ByteString.EMPTY);
        ByteBuffer bytes = table.clustering().isEmpty() ? null : task.store().get(dataKey);
        stored = bytes == null ? StoredHead.NONE : StoredHead.read(bytes);
        cells = table.clean(stored.cells());
        renderedAt = stored.renderedAt();
        hasRanges = stored.hasRanges();
        rowsWithStatics = stored.rowsWithStatics();
        hasStaticRow = stored.hasStaticRow();
        armed = stored.due();
        planned = armed;
        statics = render(cells);
    }

    Deletion deletion() {
        return cells.deletion();
    }

    /** The static values that rows show; null if no static cell is live. Excluded columns are live without a value. */
    @Nullable
    Map<String, ByteString> statics() {
        return statics;
    }

    boolean hasStaticsInNoRow() {
        return statics != null && rowsWithStatics == 0;
    }

    /** Notes that a row went from one state to another. */
    void count(StoredRow before, StoredRow after) {
        rowsWithStatics += (after.isCounted() ? 1 : 0) - (before.isCounted() ? 1 : 0);
        hasStaticRow = after.clustering() == null ? after.isShown() : hasStaticRow;
    }

    /** Merges static cells, or the deletion. This and the two methods after it return whether rows look different afterwards. */
    boolean merge(Row written) {
        Row merged = table.clean(table.merge(cells, written));
        if (merged.equals(cells)) {
            return false;
        }
        int excess = task.limit().excessOfHead(toStored(merged).toBytes());
        return replace(
                excess > 0 ? task.limit().shed(table, merged, excess) : merged,
                planned.afterArrival(written.firstDeath(), task.clock().wallSecond()));
    }

    boolean expire() {
        armed = armed.withoutExpiry();
        return replace(cells, armed);
    }

    boolean purge() {
        armed = armed.withoutPurge();
        return replace(cells.filter(task.timers().withinHorizon(table, armed)), armed);
    }

    void postponePurge(long second) {
        armed = armed.withoutPurge();
        planned = armed.noLaterThan(Cell.NEVER, second);
    }

    void save() {
        StoredHead head = toStored(cells);
        if (head.equals(stored) && armed.equals(stored.due())) {
            return;
        }
        if (cells.isEmpty() && !hasRanges && rowsWithStatics == 0 && !hasStaticRow) {
            task.store().delete(dataKey);
            task.timers().cancel(dataKey, armed);
        } else {
            task.store().put(dataKey, head.toBytes());
            task.timers().arm(dataKey, armed, planned);
        }
    }

    private StoredHead toStored(Row withCells) {
        return new StoredHead(withCells, renderedAt, hasRanges, rowsWithStatics, hasStaticRow, planned);
    }

    private boolean replace(Row next, DueTimes due) {
        renderedAt = Math.max(renderedAt, task.times().expirySecond(table));
        Map<String, ByteString> rendered = render(next);
        boolean differs = next.deletion().timestamp() > deletion().timestamp() || !Objects.equals(rendered, statics);
        cells = next;
        statics = rendered;
        planned = task.timers().plan(table, due, next.nextExpiry(renderedAt), next.firstDeath());
        return differs;
    }

    private @Nullable Map<String, ByteString> render(Row row) {
        return table.isLive(row, renderedAt) ? table.values(row, renderedAt) : null;
    }
}
