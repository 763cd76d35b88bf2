package io.tailrace.pipeline.control;

import static java.util.stream.Collectors.toSet;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cluster's nodes as the heartbeats tell them, and how far their agents have come. No clock of the reader's plays a part. */
public final class Ring {
    /** An agent is silent once the others have spoken for this long without it. */
    private static final long SILENCE_MILLIS = 5_000;

    private final Map<UUID, Heartbeat> latest = new HashMap<>();
    private final Map<Long, Set<UUID>> nodesByDigest = new HashMap<>();
    private long firstSentAt;
    private long latestSentAt;

    /** Takes heartbeats in the order of the control topic. */
    public void take(Heartbeat beat) {
        firstSentAt = latest.isEmpty() ? beat.sentAt() : firstSentAt;
        latest.put(beat.node(), beat);
        // Not the highest ever seen: a clock that was ahead and is corrected must not leave every node looking silent.
        latestSentAt =
                latest.values().stream().mapToLong(Heartbeat::sentAt).max().orElseThrow();
        Set<UUID> peers = beat.peers();
        if (peers != null && !nodesByDigest.containsKey(beat.ring())) {
            nodesByDigest
                    .keySet()
                    .retainAll(latest.values().stream().map(Heartbeat::ring).collect(toSet()));
            nodesByDigest.put(
                    beat.ring(),
                    Stream.concat(Stream.of(beat.node()), peers.stream()).collect(toSet()));
        }
    }

    /** Each node's latest, also of those that have left. */
    public Map<UUID, Heartbeat> heartbeats() {
        return Collections.unmodifiableMap(latest);
    }

    private Stream<Heartbeat> speakers() {
        return latest.values().stream().filter(beat -> !isSilent(beat.node()));
    }

    /** Whether the peers of every node that speaks are known. Until then {@link #nodes} may lack some. */
    public boolean isKnown() {
        return !latest.isEmpty() && speakers().allMatch(beat -> nodesByDigest.containsKey(beat.ring()));
    }

    /** The nodes that speak and those that any of them names, with or without agents. */
    public Set<UUID> nodes() {
        Set<UUID> nodes = speakers().map(Heartbeat::node).collect(Collectors.toCollection(HashSet::new));
        speakers()
                .map(Heartbeat::ring)
                .distinct()
                .forEach(ring -> nodes.addAll(nodesByDigest.getOrDefault(ring, Set.of())));
        return nodes;
    }

    /** Whether this node has published all that it took, and others speak of whom none names it, as after a decommission. */
    public boolean hasHandedOver(UUID node) {
        Heartbeat beat = latest.get(node);
        List<Long> rings = speakers()
                .filter(speaker -> !speaker.node().equals(node))
                .map(Heartbeat::ring)
                .distinct()
                .toList();
        return beat != null
                && beat.sentAt() - beat.caughtUpTo() < SILENCE_MILLIS
                && !rings.isEmpty()
                && rings.stream()
                        .noneMatch(ring ->
                                nodesByDigest.getOrDefault(ring, Set.of(node)).contains(node));
    }

    /** When the latest heartbeat of any node was sent; 0 before the first. */
    public long latestSentAt() {
        return latestSentAt;
    }

    /** Whether the others have spoken for a while, and this node has not. */
    public boolean isSilent(UUID node) {
        Heartbeat beat = latest.get(node);
        return beat == null || beat.sentAt() < latestSentAt - SILENCE_MILLIS;
    }

    /** A reader that has only just begun may have heard only one datacenter, or a node that is cut off and sees all others as down. */
    public boolean hasListened() {
        return Math.abs(latestSentAt - firstSentAt) >= SILENCE_MILLIS;
    }

    /** The nodes whose writes SELECT may see: all but those that are silent, and down to every node that speaks. */
    public Set<UUID> running() {
        Set<UUID> running = nodes();
        running.removeIf(node -> hasListened()
                && isSilent(node)
                && speakers().allMatch(speaker -> speaker.down().contains(node)));
        return running;
    }

    /** The time before which Kafka has all that the node logged; 0 if its agent has not said. */
    public long caughtUpTo(UUID node) {
        Heartbeat beat = latest.get(node);
        return beat == null ? 0 : beat.caughtUpTo();
    }

    /** The least of those times over the {@link #running} nodes. */
    public long caughtUpTo() {
        return isKnown() ? running().stream().mapToLong(this::caughtUpTo).min().orElse(0) : 0;
    }

    /** Over the {@link #running} nodes. */
    public RecentWrites written() {
        return running().stream()
                .map(node -> Optional.ofNullable(latest.get(node))
                        .map(Heartbeat::written)
                        .orElse(RecentWrites.UNKNOWN))
                .reduce(RecentWrites::and)
                .orElse(RecentWrites.UNKNOWN);
    }
}
