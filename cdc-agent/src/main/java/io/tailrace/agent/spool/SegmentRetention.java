package io.tailrace.agent.spool;

import io.tailrace.agent.commitlog.GapDetector;
import io.tailrace.agent.jmx.NodeStatePoller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Which segments may go unread. A node that joins, replaces another or is rebuilt logs all that is streamed to it, and its
 * streaming fails if {@code cdc_raw} fills. A snapshot publishes the same.
 */
public final class SegmentRetention implements Spool.Policy {
    private final NodeStatePoller node;
    private final GapDetector gaps;
    private final boolean wantsFirstSnapshot;
    private volatile boolean isNew;

    public SegmentRetention(Path stateDir, boolean wantsFirstSnapshot, NodeStatePoller node, GapDetector gaps) {
        this.node = node;
        this.gaps = gaps;
        this.wantsFirstSnapshot = wantsFirstSnapshot;
        this.isNew = wantsFirstSnapshot
                && Files.notExists(stateDir.resolve("schema.json"))
                && Files.notExists(stateDir.resolve("generations.json"));
    }

    /** Whether the agent has never read its node's schema, and so will leave the whole log to its first snapshots. */
    public boolean isNew() {
        return isNew;
    }

    /** Called before the schema is read: a table that is made after that gets no snapshot. */
    public void begin() {
        isNew = false;
    }

    @Override
    public Spool.Retention now() {
        if (isNew) {
            return Spool.Retention.NONE;
        }
        return wantsFirstSnapshot && node.state().isJoining() ? Spool.Retention.RESYNC : Spool.Retention.ALL;
    }

    @Override
    public boolean yieldsToStreams() {
        return node.isTakingOverRanges();
    }

    @Override
    public void noteLoss() throws IOException {
        gaps.noteLoss();
    }
}
