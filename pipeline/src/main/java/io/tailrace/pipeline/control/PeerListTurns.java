package io.tailrace.pipeline.control;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.UUID;

/**
 * Keeps the cost of heartbeats linear in the nodes. A node lists its peers when they have changed, and otherwise the nodes take
 * turns, so that a reader who starts anywhere meets a list within about one round.
 */
public final class PeerListTurns {
    private long ring;
    private long untilTurn;

    /** The heartbeat as it is to be sent. */
    public Heartbeat next(Heartbeat whole) {
        Set<UUID> peers = requireNonNull(whole.peers());
        if (whole.ring() != ring) {
            ring = whole.ring();
            untilTurn = peers.stream()
                    .filter(peer -> peer.compareTo(whole.node()) < 0)
                    .count();
            return whole;
        }
        if (untilTurn-- > 0) {
            return whole.withoutPeers();
        }
        untilTurn = peers.size();
        return whole;
    }
}
