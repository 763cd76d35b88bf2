package io.tailrace.reconciler.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.reconciler.merge.Rig;
import io.tailrace.reconciler.merge.Writes;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import org.junit.jupiter.api.Test;

class SweepsTest {
    private final Sweeps sweeps = new Sweeps(new Rig());
    private final StoredTable table = new StoredTable(1, StoredTable.Role.LIVE, 1, Writes.TABLE);

    private ByteString request(int slot, int partition) {
        ByteString owner = StoreKeys.partition(slot, ByteString.ofInt(partition));
        sweeps.request(owner, new Span(owner, StoreKeys.endOf(owner)), new Trigger(Cause.WRITE, 1));
        return owner;
    }

    @Test
    void aBacklogWaitsForEveryPassThatWasAskedForAndForNoLaterOne() {
        ByteString owner = request(1, 7);
        request(1, 7);
        request(2, 7);
        Sweeps.Backlog backlog = sweeps.backlog(table);

        sweeps.advance(owner, Span.EMPTY);
        request(1, 7);
        request(1, 8);
        assertThat(backlog.isDone()).isFalse();
        sweeps.advance(owner, Span.EMPTY);

        assertThat(backlog.isDone()).isTrue();
        assertThat(sweeps.backlog(table).isDone()).isFalse();
    }
}
