package io.tailrace.agent;

import io.tailrace.agent.segment.Spool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Which segments may go unread. A node that joins, replaces another or is rebuilt logs all that is streamed to it, and its
 * streaming fails if {@code cdc_raw} fills. A snapshot publishes the same.
 */
final class SegmentNeeds implements Spool.Needs {
    private final NodeWatch node;
    private final SegmentWatch watch;
    private final boolean wantsFirstSnapshot;
    private volatile boolean isNew;

    SegmentNeeds(Path stateDir, boolean wantsFirstSnapshot, NodeWatch node, SegmentWatch watch) {
        this.node = node;
        this.watch = watch;
        this.wantsFirstSnapshot = wantsFirstSnapshot;
        this.isNew = wantsFirstSnapshot
                && Files.notExists(stateDir.resolve("schema.json"))
                && Files.notExists(stateDir.resolve("generations.json"));
    }

    /** Whether the agent has never read its node's schema, and so will leave the whole log to its first snapshots. */
    boolean isNew() {
        return isNew;
    }

    /** Called before the schema is read: a table that is made after that gets no snapshot. */
    void begin() {
        isNew = false;
    }

    @Override
    public Spool.Need now() {
        if (isNew) {
            return Spool.Need.NONE;
        }
        return wantsFirstSnapshot && node.state().isJoining() ? Spool.Need.RESYNC : Spool.Need.ALL;
    }

    @Override
    public boolean yieldsToStreams() {
        return node.isTakingOverRanges();
    }

    @Override
    public void noteLoss() throws IOException {
        watch.noteLoss();
    }
}
