package io.tailrace.agent.jmx;

import io.tailrace.agent.sstable.OwnedRanges;
import io.tailrace.core.tables.TableName;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * What the agent needs from a node, over JMX. It does not reconnect, and the node drops a connection that idles for some
 * minutes: connect for each piece of work.
 */
public final class NodeControl implements Closeable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** For what flushes or walks the data directories. */
    private static final Duration DISK_TIMEOUT = Duration.ofMinutes(10);

    private static final Pattern TAG = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.+-]{0,254}");
    private static final Set<String> OUTSIDE_THE_RING =
            Set.of("STARTING", "JOINING", "JOINING_FAILED", "DECOMMISSIONED");

    private final JmxConnection node;

    private NodeControl(JmxConnection node) {
        this.node = node;
    }

    public static NodeControl connect(JmxSettings settings) throws IOException {
        return new NodeControl(new JmxConnection(settings, TIMEOUT));
    }

    public UUID hostId() throws IOException {
        String id = node.get("LocalHostId");
        if (id == null) {
            throw new IOException("The node has no host id yet. Wait until it has started.");
        }
        return UUID.fromString(id);
    }

    public NodeState state(boolean withStreams) throws IOException {
        return NodeState.read(node, withStreams);
    }

    /** Flushes the table and links its files. It fails if the table has a snapshot with this tag, or the node is joining. */
    public void takeSnapshot(TableName table, String tag) throws IOException {
        // A snapshot flushes only a memtable that is dirty. It neither waits for a flush that is under way, such as the
        // one that switching CDC on can start, nor holds that flush's rows. This call does wait.
        node.invoke("forceKeyspaceFlush", DISK_TIMEOUT, table.keyspace(), new String[] {table.table()});
        node.invoke(
                "takeSnapshot", DISK_TIMEOUT, checked(tag), Map.of("skipFlush", "false"), new String[] {table.toString()
                });
    }

    /** Of all tables, whoever took them. */
    public Set<String> snapshotTags() throws IOException {
        Map<String, ?> details = node.get(JmxConnection.BEAN, "SnapshotDetails", DISK_TIMEOUT);
        return Set.copyOf(details.keySet());
    }

    /** Removes the snapshots with this tag from all tables, if there are any. */
    public void clearSnapshot(String tag) throws IOException {
        node.invoke("clearSnapshot", DISK_TIMEOUT, checked(tag), new String[0]);
    }

    /**
     * The snapshot's Data.db files in every data directory, without those of secondary indexes. They are checked against
     * its manifest, so the list is empty only for an empty table.
     *
     * @throws io.tailrace.agent.sstable.files.UnreadableSSTableException if the snapshot or one of its files is missing
     */
    public List<Path> dataFiles(TableName table, UUID tableId, String tag) throws IOException {
        return SnapshotFiles.find(dataDirectories(), table, tableId, checked(tag));
    }

    public List<Path> dataDirectories() throws IOException {
        return NodeState.dataDirectories(node);
    }

    public FlushCount flushCount(TableName table) throws IOException {
        return FlushCount.read(node, table);
    }

    /**
     * The ranges that the node replicates, also while it leaves, and those that it is taking over: their present owner may
     * be gone before it has finished its own snapshot. A node outside the ring is refused, lest it look empty.
     */
    @SuppressWarnings("unchecked") // The bean's interface fixes the type.
    public OwnedRanges ownership(String keyspace) throws IOException {
        String mode = node.get("OperationMode");
        Map<String, String> endpoints = node.get("HostIdToEndpointWithPort");
        String self = OUTSIDE_THE_RING.contains(mode) ? null : endpoints.get(hostId().toString());
        if (self == null) {
            throw new IOException("The node is not a member of the ring: its mode is " + mode
                    + ". Wait until it has joined, or stop its agent if it has left.");
        }
        List<OwnedRanges.Range> ranges = new ArrayList<>();
        // In this order, a range that stops being pending in between is still seen.
        for (String operation : List.of("getPendingRangeToEndpointWithPortMap", "getRangeToEndpointWithPortMap")) {
            ((Map<List<String>, List<String>>) node.invoke(operation, TIMEOUT, keyspace)).forEach((range, replicas) -> {
                if (replicas.contains(self)) {
                    ranges.add(new OwnedRanges.Range(range.get(0), range.get(1)));
                }
            });
        }
        return OwnedRanges.of(node.get("PartitionerName"), ranges);
    }

    /** Cassandra takes an empty tag to mean every snapshot, and makes a folder's name of any other. */
    private static String checked(String tag) {
        if (!TAG.matcher(tag).matches()) {
            throw new IllegalArgumentException("A snapshot's tag starts with a letter or digit, and has up to 255 of"
                    + " those and of _ . + -, unlike '" + tag + "'.");
        }
        return tag;
    }

    @Override
    public void close() {
        node.close();
    }
}
