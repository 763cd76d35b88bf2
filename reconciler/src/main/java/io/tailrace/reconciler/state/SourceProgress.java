package io.tailrace.reconciler.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Members;
import io.tailrace.pipeline.control.Progress;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.UUID;

/** The nodes and how far they have come, as far as one task has read the control topic. */
public final class SourceProgress {
    private final Store store;
    private Members members = Members.UNKNOWN;
    private Progress progress = Progress.NONE;

    /** The nodes are stored, since they are named again only now and then. */
    public SourceProgress(Store store) {
        this.store = store;
        ByteBuffer stored = store.get(StoreKeys.MEMBERS);
        if (stored != null) {
            byte[] value = ByteString.read(stored, stored.remaining()).array();
            members = (Members)
                    ControlRecord.parse(members.key().getBytes(UTF_8), value).orElseThrow();
        }
    }

    public void take(Members next) {
        if (!next.equals(members)) {
            members = next;
            store.put(StoreKeys.MEMBERS, next.value());
        }
    }

    /** It counts only once the nodes are known, whose snapshots it must wait for. */
    public void take(Progress next) {
        progress = members.nodes().isEmpty() ? new Progress(next.heardAt(), 0, RecentWrites.UNKNOWN) : next;
    }

    /** With or without agents. */
    public Set<UUID> nodes() {
        return members.nodes();
    }

    /** Those whose writes SELECT may see. */
    public Set<UUID> running() {
        return members.running();
    }

    public Progress latest() {
        return progress;
    }
}
