package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.Span;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.Trigger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The stored work of looking over many rows: one job for a table or a partition, with a cursor. That keeps a deletion of
 * any size <b>bounded</b> in memory and in time per transaction, and lets it go on after a crash.
 */
public final class Sweeps {
    /**
     * @param rest the data keys that this pass has yet to visit
     * @param again what was asked for since the pass began, and gets a pass of its own
     */
    public record Job(ByteString owner, Span rest, @Nullable Span again, Trigger trigger) {}

    /** The passes that some jobs still needed at one moment. Work that is asked for later does not hold it up. */
    public final class Backlog implements AutoCloseable {
        private final Map<ByteString, Integer> passes = new HashMap<>();

        public boolean isDone() {
            return passes.isEmpty();
        }

        @Override
        public void close() {
            backlogs.remove(this);
        }
    }

    private static final ByteString END = StoreKeys.endOf(StoreKeys.SWEEPS);

    private static final int MOST_IN_A_BACKLOG = 1000;

    private final Store store;
    private final Set<Backlog> backlogs = new HashSet<>();
    private ByteString turn = StoreKeys.SWEEPS;
    private boolean idle;

    public Sweeps(Store store) {
        this.store = store;
    }

    /** @param owner the start of the data keys of a table or a partition */
    public boolean isPending(ByteString owner) {
        return find(owner) != null;
    }

    public void request(ByteString owner, Span keys, Trigger trigger) {
        Job pending = find(owner);
        save(
                pending == null
                        ? new Job(owner, keys, null, trigger)
                        : new Job(owner, pending.rest(), keys.hull(pending.again()), trigger));
    }

    /** The jobs of a table and of its partitions as they are now, for the caller to close. Null while they are too many to note. */
    public @Nullable Backlog backlog(StoredTable table) {
        Span data = table.dataKeys();
        List<ByteString> keys = idle
                ? List.of()
                : store.keys(
                        StoreKeys.join(StoreKeys.SWEEPS, data.from()),
                        StoreKeys.join(StoreKeys.SWEEPS, data.until()),
                        MOST_IN_A_BACKLOG);
        if (keys.size() == MOST_IN_A_BACKLOG) {
            return null;
        }
        Backlog backlog = new Backlog();
        for (ByteString key : keys) {
            ByteString owner = StoreKeys.tail(key, StoreKeys.SWEEPS.size());
            backlog.passes.put(owner, requireNonNull(find(owner)).again() == null ? 1 : 2);
        }
        backlogs.add(backlog);
        return backlog;
    }

    /** Jobs take turns, so that a large one holds up no other. */
    public @Nullable Job next() {
        if (idle) {
            return null;
        }
        List<ByteString> keys = store.keys(turn, END, 1);
        if (keys.isEmpty()) {
            keys = store.keys(StoreKeys.SWEEPS, END, 1);
        }
        if (keys.isEmpty()) {
            idle = true;
            return null;
        }
        turn = StoreKeys.next(keys.get(0));
        return find(StoreKeys.tail(keys.get(0), StoreKeys.SWEEPS.size()));
    }

    /** Notes how far the current pass has come. */
    public void advance(ByteString owner, Span rest) {
        Job job = requireNonNull(find(owner));
        if (!rest.isEmpty()) {
            save(new Job(owner, rest, job.again(), job.trigger()));
            return;
        }
        backlogs.forEach(
                backlog -> backlog.passes.computeIfPresent(owner, (unused, left) -> left == 1 ? null : left - 1));
        if (job.again() != null) {
            save(new Job(owner, job.again(), null, job.trigger()));
        } else {
            store.delete(StoreKeys.join(StoreKeys.SWEEPS, owner));
        }
    }

    private @Nullable Job find(ByteString owner) {
        ByteBuffer in = idle ? null : store.get(StoreKeys.join(StoreKeys.SWEEPS, owner));
        if (in == null) {
            return null;
        }
        Trigger trigger = Trigger.read(in);
        return new Job(owner, Span.read(in), in.hasRemaining() ? Span.read(in) : null, trigger);
    }

    private void save(Job job) {
        ByteSink out = job.trigger().write(new ByteSink());
        job.rest().write(out);
        if (job.again() != null) {
            job.again().write(out);
        }
        store.put(StoreKeys.join(StoreKeys.SWEEPS, job.owner()), out.toArray());
        idle = false;
    }
}
