package io.tailrace.reconciler.merge;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.SortKey;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.reconciler.store.DueTimes;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.EmittedRow;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One Cassandra partition, for the length of one piece of work; {@link #close} ends it.
 *
 * <p><b>Convergent:</b> every path that touches a row ends in {@link #publish}, which applies all that covers the row and
 * emits an event only if the result differs from the image last emitted. So it does no harm when a sweep or a timer comes
 * late, or twice.
 */
final class Partition implements AutoCloseable {
    private static final long RETRY_SECONDS = 10;

    /** How long a row that a small range deletion emptied keeps its key; see {@link #sweepRow}. */
    private static final long STUB_SECONDS = 60;

    final ByteString prefix;
    final Trigger trigger;
    final PartitionHead head;

    private final TaskState task;
    private final StoredTable table;
    private final PartitionKey key;
    private final RangeTombstones ranges;

    Partition(TaskState task, StoredTable table, PartitionKey key, Trigger trigger) {
        this.task = task;
        this.table = table;
        this.key = key;
        this.prefix = StoreKeys.partition(table.slot(), key.raw());
        this.trigger = trigger;
        this.head = new PartitionHead(task, table, prefix);
        this.ranges = new RangeTombstones(task, table, prefix);
    }

    /** The data keys of the rows at these positions. */
    Span rowKeys(Span positions) {
        return new Span(rowKey(positions.from()), rowKey(positions.until()));
    }

    /** Returns where rows must be looked over. */
    @Nullable
    Span deleteRange(Span span, Deletion deletion) {
        if (span.isEmpty() || deletion.timestamp() <= head.deletion().timestamp()) {
            return null;
        }
        head.hasRanges = true;
        return ranges.add(span, deletion);
    }

    void mergeRow(List<ByteString> clustering, Row written) {
        ByteString position = SortKey.ofClustering(table.clustering(), clustering);
        StoredRow stored = Objects.requireNonNullElseGet(read(rowKey(position)), () -> StoredRow.absent(clustering));
        Row merged = visiblePart(table.merge(stored.row(), written), position);
        // A replica's copy ends here, with no write.
        if (!merged.equals(stored.row())) {
            DueTimes due =
                    stored.due().afterArrival(written.firstDeath(), task.clock().wallSecond());
            publish(rowKey(position), position, stored.with(stored.row(), due), merged, false, true);
        }
    }

    /**
     * Brings a row up to date.
     *
     * @param leaveStub whether an emptied row keeps its key for a while. RocksDB reads ahead of each scan, across all
     *     deleted keys to the next live one, and behind the head of a queue there would be nothing but deleted keys.
     */
    void sweepRow(ByteString dataKey, boolean leaveStub) {
        StoredRow stored = read(dataKey);
        if (stored != null) {
            refresh(dataKey, stored, stored.row(), leaveStub, false);
        }
    }

    /** The expiry timer of a value has fired. Returns whether the partition's rows must be looked over. */
    boolean expire(ByteString dataKey) {
        if (StoreKeys.locate(dataKey).kind() == StoreKeys.Kind.HEAD) {
            return head.expire();
        }
        StoredRow stored = requireNonNull(read(dataKey));
        refresh(dataKey, stored.with(stored.row(), stored.due().withoutExpiry()), stored.row(), false, true);
        return false;
    }

    /** The purge timer of a value has fired. Returns whether the partition's rows must be looked over. */
    boolean purge(ByteString dataKey) {
        StoreKeys.Location location = StoreKeys.locate(dataKey);
        // A tombstone is needed until the sweep that it started has reached every row.
        boolean needed = task.sweeps().isPending(prefix);
        long later = task.clock().wallSecond() + RETRY_SECONDS;
        switch (location.kind()) {
            case HEAD -> {
                if (!needed) {
                    return head.purge();
                }
                head.postponePurge(later);
            }
            case RANGES -> {
                if (needed) {
                    ranges.postponePurge(location.position(), later);
                } else {
                    head.hasRanges = ranges.purge(location.position());
                }
            }
            case ROW, STATIC_ROW -> {
                StoredRow stored = requireNonNull(read(dataKey));
                Row kept = stored.row().merge(Row.EMPTY).filter(task.timers().withinHorizon(table, stored.due()));
                refresh(dataKey, stored.with(stored.row(), stored.due().withoutPurge()), kept, false, true);
            }
        }
        return false;
    }

    /** Shows or removes the static-only row as is now due, and stores the head. */
    @Override
    public void close() {
        if (head.hasStaticRow || isStaticRowDue()) {
            refreshRow(null);
        }
        head.save();
    }

    /** While a sweep is pending, rows may not have been counted yet. */
    private boolean isStaticRowDue() {
        return head.hasStaticsInNoRow() && (head.hasStaticRow || !task.sweeps().isPending(prefix));
    }

    /** Brings a row up to date, whether it is stored or not. Null stands for the static-only row. */
    void refreshRow(@Nullable List<ByteString> clustering) {
        ByteString dataKey = table.rowKey(key, clustering);
        StoredRow stored = Objects.requireNonNullElse(read(dataKey), StoredRow.absent(clustering));
        refresh(dataKey, stored, stored.row(), false, false);
    }

    /**
     * Emits what was last emitted of a row once more. It changes no cell, so it cannot undo a write.
     *
     * @throws Refusal if that cannot be published
     */
    void repeatRow(@Nullable List<ByteString> clustering, Cause ifGone) {
        refreshRow(clustering);
        StoredRow stored = read(table.rowKey(key, clustering));
        if (stored != null && stored.emitState().status() == EmitState.Status.WAITING) {
            return;
        }
        EmittedRow emitted = stored == null ? null : stored.emitted(table, key);
        if (emitted != null) {
            RowImage image = emitted.image();
            task.output().emit(table.definition(), new RowEvent(image, image, trigger.cause(), trigger.timestamp()));
        } else if (RetiredRows.before(task, table, key, clustering) == null) {
            // A row that is withheld has no event either, and still exists.
            Cause cause = stored != null && stored.isShown() ? Cause.REPAIR : ifGone;
            task.output().emitTombstone(table.definition(), new RowImage(key, clustering, Map.of()), cause);
        }
    }

    private void refresh(ByteString dataKey, StoredRow stored, Row row, boolean leaveStub, boolean mustWrite) {
        ByteString position = StoreKeys.locate(dataKey).position();
        Row visible = stored.clustering() == null ? row : visiblePart(row.merge(Row.EMPTY), position);
        publish(dataKey, position, stored, visible, leaveStub, mustWrite);
    }

    /** Stores the row, and has the sinks told if its image differs from what they hold. */
    private void publish(
            ByteString dataKey, ByteString position, StoredRow stored, Row row, boolean leaveStub, boolean mustWrite) {
        long now = Math.max(stored.renderedAt(), task.times().expirySecond(table));
        boolean shown = stored.clustering() == null ? isStaticRowDue() : table.isLive(row, now);
        Map<String, ByteString> statics = shown ? head.statics() : null;
        RowImage after = shown && table.role() == StoredTable.Role.LIVE
                ? new StoredRow(stored.clustering(), row, now, 0, statics, DueTimes.NONE, EmitState.SETTLED)
                        .image(table, key)
                : null;
        long shape = after != null ? table.shape(after.values().keySet()) : shown ? StoredRow.UNSENT : 0;
        RowEmission emission = new RowEmission(task, table, key, stored, after, shape);

        boolean emptied = row.isEmpty() && !shown;
        boolean isStub = emptied && leaveStub;
        DueTimes due = isStub
                ? stored.due().noLaterThan(Cell.NEVER, task.clock().wallSecond() + STUB_SECONDS)
                : task.timers().plan(table, stored.due(), row.nextExpiry(now), row.firstDeath());
        StoredRow next = new StoredRow(stored.clustering(), row, now, shape, statics, due, emission.settled());

        boolean changed = mustWrite
                || emission.isDue
                || shape != stored.shape()
                || !row.equals(stored.row())
                || next.isCounted() != stored.isCounted()
                || !due.equals(stored.due())
                || !next.emitState().equals(stored.emitState());
        byte[] bytes = changed ? next.toBytes() : null;
        int excess = bytes == null ? 0 : task.limit().excess(dataKey, bytes);
        Row smaller = excess > 0 ? task.limit().shed(table, row, excess) : row;
        if (excess > 0 && !smaller.equals(row)) {
            publish(dataKey, position, stored, smaller, leaveStub, true);
            return;
        }

        // The static-only row goes before the first regular row comes: SELECT never shows both.
        if (emission.isDue && next.isCounted() && head.hasStaticRow) {
            head.count(stored, next);
            refreshRow(null);
            head.count(next, stored);
        }
        EmitState emitState = emission.complete(trigger);
        task.unsent().move(dataKey, stored.emitState().status(), emitState.status(), trigger);
        head.count(stored, next);
        if (emptied && !isStub && emitState.status() == EmitState.Status.SETTLED) {
            task.store().delete(dataKey);
            task.timers().cancel(dataKey, stored.due());
        } else if (bytes != null) {
            task.store().put(dataKey, emitState.equals(next.emitState()) ? bytes : withState(dataKey, next, emitState));
            task.timers().arm(dataKey, stored.due(), due);
        }
        if (head.hasRanges && !row.isEmpty()) {
            ranges.occupy(position);
        }
    }

    private byte[] withState(ByteString dataKey, StoredRow row, EmitState emitState) {
        byte[] bytes = row.with(emitState).toBytes();
        return task.limit().excess(dataKey, bytes) > 0
                ? row.with(emitState.withoutValues()).toBytes()
                : bytes;
    }

    private Row visiblePart(Row row, ByteString position) {
        return table.clean(row)
                .under(head.hasRanges ? head.deletion().merge(ranges.covering(position)) : head.deletion());
    }

    private ByteString rowKey(ByteString position) {
        return StoreKeys.within(prefix, StoreKeys.Kind.ROW, position);
    }

    private @Nullable StoredRow read(ByteString dataKey) {
        ByteBuffer bytes = task.store().get(dataKey);
        return bytes == null ? null : StoredRow.read(bytes);
    }
}
