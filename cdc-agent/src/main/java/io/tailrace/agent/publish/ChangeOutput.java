package io.tailrace.agent.publish;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Where the contents of the commit log go: to a change topic, or else to the parked topic. */
public interface ChangeOutput {
    /** Sends the change without its excluded values, or returns why it cannot be sent. */
    @Nullable
    String publish(TableDefinition table, Change change, ChangePosition position, long generation);

    /** Why no change to the table can be sent now; null if they can. */
    @Nullable
    String refusal(TableDefinition table);

    /** Excluded values are left out. The index counts the changes of its mutation. */
    void park(TableDefinition table, Change change, ChangePosition position, long generation, int index, String reason);

    /**
     * Bytes that cannot be decoded cannot be filtered either, and may hold credentials. So they stay on the node, and the
     * entry only points there. The caller has stored that a resync is needed.
     */
    void parkUndecoded(TableName table, ByteBuffer bytes, ChangePosition position, String reason) throws IOException;
}
