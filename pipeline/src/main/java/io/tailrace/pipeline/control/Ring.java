package io.tailrace.pipeline.control;

import io.tailrace.pipeline.control.ControlRecord.Heartbeat;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The cluster's nodes as the heartbeats tell them, and how far their agents have come. No clock of the reader's plays a part. */
public final class Ring {
    /** An agent is silent once the others have spoken for this long without it. */
    private static final long SILENCE_MILLIS = 5_000;

    private record Progress(long sentAt, long caughtUpTo, Set<UUID> down) {}

    private final Map<UUID, Progress> nodes = new HashMap<>();
    private long latestSentAt;

    /** Takes heartbeats in the order of the control topic. */
    public void take(Heartbeat beat) {
        long sentAt = beat.sentAt();
        Set<UUID> peers = beat.peers();
        nodes.put(beat.node(), new Progress(sentAt, beat.caughtUpTo(), beat.down()));
        // Not the highest ever seen: a clock that was ahead and is corrected must not leave every node looking silent.
        latestSentAt = nodes.values().stream().mapToLong(Progress::sentAt).max().orElseThrow();
        if (sentAt >= latestSentAt - SILENCE_MILLIS) {
            // The ring as a live node sees it: nodes that have left go, and those never heard from count as far behind.
            nodes.entrySet()
                    .removeIf(other ->
                            !peers.contains(other.getKey()) && other.getValue().sentAt() < sentAt - SILENCE_MILLIS);
            peers.forEach(peer -> nodes.putIfAbsent(peer, new Progress(0, 0, Set.of())));
        }
    }

    /** A live view, with or without agents. It is empty until the first heartbeat. */
    public Set<UUID> nodes() {
        return Collections.unmodifiableSet(nodes.keySet());
    }

    /** When the latest heartbeat of any node was sent; 0 before the first. */
    public long latestSentAt() {
        return latestSentAt;
    }

    /** Whether the others have spoken for a while, and this node has not. */
    public boolean isSilent(UUID node) {
        Progress progress = nodes.get(node);
        return progress == null || progress.sentAt() < latestSentAt - SILENCE_MILLIS;
    }

    /** The nodes whose writes SELECT may see: all but those that are silent, and down to every node that speaks. */
    public Set<UUID> running() {
        List<Progress> speakers = nodes.keySet().stream()
                .filter(node -> !isSilent(node))
                .map(nodes::get)
                .toList();
        return nodes.keySet().stream()
                .filter(node -> !isSilent(node)
                        || speakers.stream().anyMatch(speaker -> !speaker.down().contains(node)))
                .collect(Collectors.toSet());
    }

    /** The time before which Kafka has all that the node logged; 0 if its agent has not said. */
    public long caughtUpTo(UUID node) {
        Progress progress = nodes.get(node);
        return progress == null ? 0 : progress.caughtUpTo();
    }

    /** The least of those times over the {@link #running} nodes. */
    public long caughtUpTo() {
        return running().stream().mapToLong(this::caughtUpTo).min().orElse(0);
    }
}
