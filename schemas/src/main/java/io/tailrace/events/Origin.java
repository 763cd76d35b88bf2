package io.tailrace.events;

/**
 * Where a change was read.
 *
 * @param node the host id of the node
 * @param file the segment's name, or the snapshot's
 * @param generation the table's generation on that node, from 1
 */
public record Origin(String cluster, String node, String file, long position, long generation, boolean snapshot) {
    boolean isFileOf(Origin other) {
        return snapshot == other.snapshot
                && file.equals(other.file)
                && node.equals(other.node)
                && cluster.equals(other.cluster);
    }
}
