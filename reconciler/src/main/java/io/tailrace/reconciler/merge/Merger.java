package io.tailrace.reconciler.merge;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Row;
import io.tailrace.events.Cause;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.reconciler.state.Sweeps;
import io.tailrace.reconciler.state.TimerQueue;
import io.tailrace.reconciler.state.Timers;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One task's merge: takes changes in any order and any number of copies, and emits each row's history once. */
public final class Merger {
    /** Rows looked over, or timers fired, at a time. */
    private static final int STEP = 256;

    /** A change's sweep goes on in the background if it takes longer than this, or more than one step. */
    private static final Duration INLINE = Duration.ofMillis(20);

    private final TaskState task;

    public Merger(TaskState task) {
        this.task = task;
    }

    public void apply(ChangeEvent event) {
        List<StoredTable> targets = task.tables().learn(event.table(), event.generation());
        Trigger trigger = new Trigger(
                event.snapshot() ? Cause.SNAPSHOT : Cause.WRITE, event.change().maxTimestamp());
        if (!targets.isEmpty()) {
            task.times().begin(event.table().name(), event.publishedAt());
        }
        for (StoredTable table : targets) {
            apply(table, event.change(), trigger);
        }
    }

    private void apply(StoredTable table, Change change, Trigger trigger) {
        Partition partition = new Partition(task, table, change.key(), trigger);
        Span toSweep = null;
        if (change instanceof Change.RowChange write) {
            toSweep = !write.statics().isEmpty() && partition.head.merge(write.statics()) ? Span.EVERYTHING : null;
            if (write.clustering() != null) {
                partition.mergeRow(write.clustering(), write.row());
            }
        } else if (change instanceof Change.RangeDeletion range) {
            toSweep = partition.deleteRange(
                    new Span(range.from(table.clustering()), range.until(table.clustering())), range.deletion());
        } else {
            Row deleted = new Row(null, ((Change.PartitionDeletion) change).deletion(), Map.of());
            if (table.clustering().isEmpty()) {
                partition.mergeRow(List.of(), deleted);
            } else {
                toSweep = partition.head.merge(deleted) ? Span.EVERYTHING : null;
            }
        }
        finish(partition, toSweep, change instanceof Change.RangeDeletion);
    }

    /** @throws Refusal if the request does not fit the table as it is now, or an event cannot be published */
    public void repair(ControlRecord.Repair request) {
        StoredTable table = task.tables().generations(request.table()).stream()
                .filter(known -> known.role() == StoredTable.Role.LIVE && known.takesChanges())
                .filter(known -> known.definition().id().equals(request.tableId()))
                .findFirst()
                .orElseThrow(() -> new Refusal("A repair of " + request.table()
                        + " needs its rows, which the reconciler does not have. Run tailrace verify again."));
        Trigger trigger = task.clock().trigger(Cause.REPAIR);
        for (RowImage row : request.keys()) {
            try {
                RowWriter.requireKey(table.definition(), row);
                var unused = table.rowKey(row.key(), row.clustering());
            } catch (RuntimeException e) {
                throw new Refusal("A repair names something that is no key of " + request.table() + ".");
            }
            try (Partition partition = new Partition(task, table, row.key(), trigger)) {
                partition.repeatRow(row.clustering(), request.forgets() ? Cause.FORGET : Cause.REPAIR);
            }
        }
    }

    /** Fires timers, goes on with sweeps and retries unsent rows, in turns, until nothing is left or the time is up. */
    public void work(BooleanSupplier timeIsUp) {
        boolean more;
        do {
            more = task.timers().migrate(STEP);
            more |= sweepStep(timeIsUp);
            for (StoredTable table : task.tables().all()) {
                if (table.takesChanges()) {
                    Timers.Queues queues = task.timers().of(table.slot());
                    more |= fire(queues.expiries(), task.times().expirySecond(table), Partition::expire, timeIsUp);
                    more |= fire(queues.purges(), task.times().purgeSecond(table), Partition::purge, timeIsUp);
                    more |= retry(table, timeIsUp);
                }
            }
        } while (more && !timeIsUp.getAsBoolean());
    }

    private boolean retry(StoredTable table, BooleanSupplier timeIsUp) {
        int tried = 0;
        while (tried < STEP
                && (tried == 0 || !timeIsUp.getAsBoolean())
                && task.unsent().retry(table, this::sweepAlone)) {
            tried++;
        }
        return tried > 0;
    }

    private void finish(Partition partition, @Nullable Span toSweep, boolean leaveStubs) {
        if (toSweep != null) {
            Span rest = partition.rowKeys(toSweep);
            if (!task.sweeps().isPending(partition.prefix)) {
                BooleanSupplier timeIsUp = task.clock().after(INLINE);
                rest = step(rest, key -> partition.sweepRow(key, leaveStubs), timeIsUp);
            }
            if (!rest.isEmpty()) {
                task.sweeps().request(partition.prefix, rest, partition.trigger);
            }
        }
        partition.close();
    }

    /** Visits the first keys of the span, at least one, and returns the rest. */
    private Span step(Span span, Consumer<ByteString> visit, BooleanSupplier timeIsUp) {
        List<ByteString> keys = task.store().keys(span.from(), span.until(), STEP);
        for (int i = 0; i < keys.size(); i++) {
            visit.accept(keys.get(i));
            if (i == STEP - 1 || (i < keys.size() - 1 && timeIsUp.getAsBoolean())) {
                return new Span(StoreKeys.next(keys.get(i)), span.until());
            }
        }
        return Span.EMPTY;
    }

    private boolean sweepStep(BooleanSupplier timeIsUp) {
        Sweeps.Job job = task.sweeps().next();
        if (job == null) {
            return false;
        }
        if (StoreKeys.isTable(job.owner())) {
            task.sweeps().advance(job.owner(), step(job.rest(), key -> sweepAlone(key, job.trigger()), timeIsUp));
            return true;
        }
        Partition partition = open(StoreKeys.locate(job.rest().from()), job.trigger());
        if (partition == null) {
            task.sweeps().advance(job.owner(), Span.EMPTY);
        } else {
            task.sweeps().advance(job.owner(), step(job.rest(), key -> partition.sweepRow(key, false), timeIsUp));
            partition.close();
        }
        return true;
    }

    /** Opening and closing the partition is all that its head needs. */
    private void sweepAlone(ByteString dataKey, Trigger trigger) {
        StoreKeys.Location location = StoreKeys.locate(dataKey);
        Partition partition = open(location, trigger);
        if (partition == null) {
            RetiredRows.release(task, requireNonNull(task.tables().find(location.slot())), dataKey, trigger);
            return;
        }
        if (location.isRow()) {
            partition.sweepRow(dataKey, false);
        }
        partition.close();
    }

    /** @param action returns whether the partition's rows must be looked over */
    private boolean fire(
            TimerQueue queue, long now, BiPredicate<Partition, ByteString> action, BooleanSupplier timeIsUp) {
        List<TimerQueue.Timer> due = queue.due(now, STEP);
        for (TimerQueue.Timer timer : due) {
            // The work for an earlier timer may have removed this one's value, and the timer with it.
            if (queue.take(timer)) {
                Partition partition =
                        open(StoreKeys.locate(timer.dataKey()), task.clock().trigger(Cause.TTL));
                if (partition != null) {
                    finish(partition, action.test(partition, timer.dataKey()) ? Span.EVERYTHING : null, false);
                }
            }
            if (timeIsUp.getAsBoolean()) {
                break;
            }
        }
        return !due.isEmpty();
    }

    /** Null in a retired generation, whose timers and sweeps of single partitions have lapsed. */
    private @Nullable Partition open(StoreKeys.Location location, Trigger trigger) {
        StoredTable table = task.tables().find(location.slot());
        return table == null || table.role() == StoredTable.Role.RETIRED || table.role() == StoredTable.Role.FORGOTTEN
                ? null
                : new Partition(task, table, table.partitionKey(location.partitionKey()), trigger);
    }
}
