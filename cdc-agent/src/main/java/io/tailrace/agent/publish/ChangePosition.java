package io.tailrace.agent.publish;

import java.nio.file.Path;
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

    /** Where the agent keeps the bytes at this position, if it could not decode them. */
    public Path withheldFile(Path stateDir) {
        return stateDir.resolve("withheld").resolve(file + "-" + offset + ".v1");
    }

    @Override
    public String toString() {
        return node + "/" + file + "/" + offset;
    }
}
