package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.reconciler.store.EmittedRow;
import io.tailrace.reconciler.store.StoredRow;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import org.jspecify.annotations.Nullable;

/** Emits the event for one change of a row. A refusal never undoes the merge: it is the event that waits, not the change. */
final class RowEmission {
    /** Whether the row differs from what sinks were last told. */
    final boolean isDue;

    private final TaskState task;
    private final StoredTable table;
    private final int refill;
    private final @Nullable RowImage after;

    private @Nullable EmittedRow emitted;
    private @Nullable ByteString retiredKey;
    private @Nullable Refusal refusal;

    /** @param after null unless the row is shown, in a live generation */
    RowEmission(
            TaskState task,
            StoredTable table,
            PartitionKey key,
            StoredRow stored,
            @Nullable RowImage after,
            long shape) {
        this.task = task;
        this.table = table;
        this.refill = task.refills().get(table.name());
        this.after = after;

        this.emitted = stored.emitted(table, key);
        if (emitted == null && table.role() == StoredTable.Role.LIVE) {
            try {
                RetiredRows.RetiredRow retired = RetiredRows.before(task, table, key, stored.clustering());
                emitted = retired == null ? null : retired.emitted();
                retiredKey = retired == null ? null : retired.dataKey();
            } catch (Refusal e) {
                refusal = e;
            }
        }
        isDue = emitted == null
                ? after != null
                : emitted.shape() != shape
                        || emitted.refill() != refill
                        || !emitted.image().equals(after);
    }

    /** How the row stands once sinks have been told. */
    EmitState settled() {
        return after == null || refill == 0 ? EmitState.SETTLED : EmitState.settled(refill);
    }

    /** Emits the event that is due, if it can. The caller must store the answer with the row. */
    EmitState complete(Trigger trigger) {
        EmitState emitState = settled();
        if (isDue) {
            try {
                emitState = emit(trigger);
            } catch (Refusal e) {
                task.output().deferred(table.name(), e);
                emitState = EmitState.waiting(emitted);
            }
        }
        if (retiredKey != null) {
            RetiredRows.forget(task, retiredKey);
        }
        return emitState;
    }

    private EmitState emit(Trigger trigger) {
        if (refusal != null) {
            throw refusal;
        }
        // In a topic that is refilled, a row has no past.
        RowImage before = emitted == null || (emitted.refill() != refill && after != null) ? null : emitted.image();
        RowEvent event = new RowEvent(before, after, trigger.cause(), trigger.timestamp());
        if (task.output().emit(table.definition(), event) || after == null) {
            return settled();
        }
        if (emitted != null) {
            RowEvent deletion = new RowEvent(emitted.image(), null, Cause.WITHHELD, trigger.timestamp());
            task.output().emit(table.definition(), deletion);
        }
        return EmitState.WITHHELD;
    }
}
