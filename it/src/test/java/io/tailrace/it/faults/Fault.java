package io.tailrace.it.faults;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One thing that goes wrong and is put right again.
 *
 * @param claims the processes that it needs to itself. Faults whose claims differ run side by side.
 */
record Fault(String victim, Set<String> claims, Strike strike) {
    /** Claimed by whatever takes a Cassandra node away, so that a quorum is always left. */
    static final String RING = "ring";

    @FunctionalInterface
    interface Strike {
        /** Fails unless the fault has really struck, and returns the evidence. Every process runs again by then. */
        String run() throws Exception;
    }

    /** With the claims that taking the victim away needs, and any others. */
    static Fault on(String victim, Strike strike, String... alsoClaimed) {
        Set<String> claims = new HashSet<>(List.of(alsoClaimed));
        claims.add(victim);
        if (victim.startsWith("cassandra-")) {
            claims.add(RING);
        }
        if (victim.startsWith("kafka-")) {
            // One broker at a time, so that two replicas are left.
            claims.add("kafka");
        }
        return new Fault(victim, claims, strike);
    }
}
