package io.tailrace.agent.snapshot;

import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.agent.jmx.JmxSettings;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.clocks.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This agent's snapshots on its node. Their hard links hold disk space, so none outlives its use, even across a crash. */
public final class NodeSnapshots {

    private static final Logger LOG = LoggerFactory.getLogger(NodeSnapshots.class);
    private static final Duration RETRY = Duration.ofSeconds(10);

    private final LocalNode node;
    private final String tagStart;
    private final JmxSettings jmx;

    /** Exists while the node may hold a snapshot of ours, so that JMX is not needed otherwise. */
    private final Path marker;

    /** The tags that were wanted when the others were last cleared. */
    private @Nullable Set<String> clearedFor;

    private Deadline retryAt = Deadline.after(Duration.ZERO);

    public NodeSnapshots(LocalNode node, String topicPrefix, JmxSettings jmx) {
        this.node = node;
        this.tagStart = ChangePosition.SNAPSHOT_PREFIX + topicPrefix + ".";
        this.jmx = jmx;
        this.marker = node.stateDir().resolve("holds-snapshots");
    }

    String tag(UUID table, long generation) {
        return tagStart + table + "." + generation;
    }

    public NodeControl connect() throws IOException {
        NodeControl control = NodeControl.connect(jmx);
        try {
            if (!control.hostId().equals(node.id())) {
                throw new IOException("JMX at " + jmx.host() + ":" + jmx.port()
                        + " is that of another node. Set cassandra.jmx.host and cassandra.jmx.port to this node's.");
            }
            return control;
        } catch (IOException | RuntimeException e) {
            control.close();
            throw e;
        }
    }

    void take(NodeControl control, TableName table, String tag) throws IOException {
        DurableFiles.replace(marker, ByteBuffer.allocate(0));
        clearedFor = null;
        if (control.snapshotTags().contains(tag)) {
            control.clearSnapshot(tag);
        }
        control.takeSnapshot(table, tag);
    }

    /** Clears every snapshot of ours that no stored cursor points into. */
    void clearUnwanted() {
        Set<String> wanted = node.captures().all().values().stream()
                .filter(capture ->
                        capture.stage() instanceof TableCapture.Snapshot snapshot && snapshot.cursor() != null)
                .map(capture -> tag(capture.tableId(), capture.generation()))
                .collect(Collectors.toSet());
        if (wanted.equals(clearedFor) || !retryAt.hasPassed()) {
            return;
        }
        try {
            if (Files.exists(marker)) {
                clearAllBut(wanted);
            }
            clearedFor = wanted;
        } catch (IOException e) {
            retryAt = Deadline.after(RETRY);
            LOG.warn("Cannot clear the snapshots named {}*, and will try again: {}", tagStart, e.getMessage());
        }
    }

    private void clearAllBut(Set<String> wanted) throws IOException {
        try (NodeControl control = connect()) {
            for (String tag : control.snapshotTags()) {
                if (tag.startsWith(tagStart) && !wanted.contains(tag)) {
                    control.clearSnapshot(tag);
                }
            }
        }
        if (wanted.isEmpty()) {
            Files.delete(marker);
        }
    }
}
