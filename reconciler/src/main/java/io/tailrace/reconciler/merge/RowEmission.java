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

/** Tells the sinks of one row's step. A refusal never undoes the merge: it is the event that waits, not the change. */
final class RowEmission {
    private final TaskState task;
    private final StoredTable table;
    private final int refill;
    private final @Nullable RowImage after;
    private final long shape;
    private @Nullable EmittedRow told;
    private @Nullable ByteString ghostKey;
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
        this.refill = task.refills().of(table.definition().name());
        this.after = after;
        this.shape = shape;
        this.told = stored.told(table, key);
        if (told == null && table.role() == StoredTable.Role.LIVE) {
            try {
                RetiredRows.Ghost ghost = RetiredRows.before(task, table, key, stored.clustering());
                told = ghost == null ? null : ghost.told();
                ghostKey = ghost == null ? null : ghost.dataKey();
            } catch (Refusal e) {
                refusal = e;
            }
        }
    }

    boolean isDue() {
        return told == null
                ? after != null
                : told.shape() != shape
                        || told.refill() != refill
                        || !told.image().equals(after);
    }

    /** How the row stands once sinks have been told. */
    EmitState settled() {
        return after == null || refill == 0 ? EmitState.SETTLED : EmitState.settled(refill);
    }

    /** Emits the event that is due, if it can. The caller must store the answer with the row. */
    EmitState complete(Trigger trigger, boolean isDue) {
        EmitState delivery = settled();
        if (isDue) {
            try {
                delivery = emit(trigger);
            } catch (Refusal e) {
                task.output().deferred(table.definition().name(), String.valueOf(e.getMessage()));
                delivery = EmitState.waiting(told);
            }
        }
        if (ghostKey != null) {
            RetiredRows.forget(task, ghostKey);
        }
        return delivery;
    }

    private EmitState emit(Trigger trigger) {
        if (refusal != null) {
            throw refusal;
        }
        // In a topic that was lost, a row has no past.
        RowImage before = told == null || (told.refill() != refill && after != null) ? null : told.image();
        RowEvent event = new RowEvent(before, after, trigger.cause(), trigger.timestamp());
        if (task.output().emit(table.definition(), event) || after == null) {
            return settled();
        }
        if (told != null) {
            task.output()
                    .emit(table.definition(), new RowEvent(told.image(), null, Cause.WITHHELD, trigger.timestamp()));
        }
        return EmitState.UNFIT;
    }
}
