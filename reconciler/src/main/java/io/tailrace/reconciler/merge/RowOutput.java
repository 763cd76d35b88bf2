package io.tailrace.reconciler.merge;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;

/** Where row events go. */
public interface RowOutput {
    /**
     * Returns false, with nothing sent, if no event can hold the row as it is after this one.
     *
     * @throws Refusal if nothing of the table can be published now
     */
    boolean emit(TableDefinition table, RowEvent event);

    /**
     * Says of a key that has no row that sinks must hold none. It is a tombstone alone: a delete event would need a
     * {@code before}, and the key's history has none to give.
     *
     * @throws Refusal as {@link #emit} does
     */
    void emitTombstone(TableDefinition table, RowImage key, Cause cause);

    /** Reports an event that was refused and will be tried again. */
    void deferred(TableName table, Refusal refusal);

    /** Takes nothing for granted of the table's topic and subjects any more. */
    void forget(TableName table);
}
