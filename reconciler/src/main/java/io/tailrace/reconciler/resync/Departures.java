package io.tailrace.reconciler.resync;

import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.Ring;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Tells a node that has left in good order from one that was lost: removed or replaced when it was dead, or left behind when capture
 * moved to another datacenter. The sinks may hold what only that node had, and may lack what it never published. Only the first task
 * hears heartbeats. It takes a node for lost unless it has heard otherwise, so a restart errs towards a resync.
 */
public final class Departures {
    private final Set<UUID> handedOver = new HashSet<>();

    /** The ScyllaDB source's tasks pass for nodes, and hold no rows. */
    private boolean areAgents = true;

    /** @param ring has taken the heartbeat */
    public void hear(Heartbeat beat, Ring ring) {
        areAgents = beat.facts() != null;
        if (ring.hasHandedOver(beat.node())) {
            handedOver.add(beat.node());
        } else {
            handedOver.remove(beat.node());
        }
    }

    /** One of the nodes that were lost between two lists of members. */
    public Optional<UUID> lost(Set<UUID> before, Set<UUID> after) {
        return before.stream()
                .filter(node -> areAgents && !after.contains(node) && !handedOver.contains(node))
                .findFirst();
    }
}
