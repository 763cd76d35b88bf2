package io.tailrace.agent.publish;

import java.util.UUID;

/**
 * Where a change lies on a node.
 *
 * @param file a segment's name, or a snapshot's
 * @param offset in a snapshot, how many changes came before it
 */
public record ChangePosition(UUID node, String file, long offset) {
    public static final String SNAPSHOT_PREFIX = "tailrace.";

    boolean isInSnapshot() {
        return file.startsWith(SNAPSHOT_PREFIX);
    }

    @Override
    public String toString() {
        return node + "/" + file + "/" + offset;
    }
}
