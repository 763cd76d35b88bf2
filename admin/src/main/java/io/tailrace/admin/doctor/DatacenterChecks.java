package io.tailrace.admin.doctor;

import io.tailrace.cql.NodeSession;
import io.tailrace.support.errors.UnavailableException;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** A datacenter that is not captured has the tables' {@code cdc = true} too, and no agent to empty its {@code cdc_raw}. */
final class DatacenterChecks {
    private DatacenterChecks() {}

    /**
     * Asks one node of each. Returns whether the session's own node is in such a datacenter.
     *
     * @param id that of the session's node
     * @param captured the nodes that the reconciler waits for
     */
    static boolean run(
            NodeSession session,
            UUID id,
            Function<InetSocketAddress, NodeSession> others,
            Set<UUID> captured,
            List<Finding> found) {
        Map<String, Map<UUID, InetSocketAddress>> peers = session.peerAddresses();
        boolean isInside = captured.contains(id);
        String own = session.datacenter();
        boolean isLeftOut =
                !isInside && peers.values().stream().anyMatch(nodes -> !Collections.disjoint(nodes.keySet(), captured));
        if (isLeftOut) {
            found.add(check(own, session));
        }
        peers.forEach((datacenter, nodes) -> {
            if ((isInside || isLeftOut) && !datacenter.equals(own) && Collections.disjoint(nodes.keySet(), captured)) {
                try (NodeSession node = others.apply(nodes.values().iterator().next())) {
                    found.add(check(datacenter, node));
                }
            }
        });
        return isLeftOut;
    }

    private static Finding check(String datacenter, NodeSession node) {
        String subject = "The datacenter " + datacenter + " is not captured";
        String remedy = "Run every node there with cdc_enabled: false.";
        String isEnabled;
        try {
            isEnabled = node.settings(List.of("cdc_enabled")).getOrDefault("cdc_enabled", "");
        } catch (UnavailableException e) {
            isEnabled = "";
        }
        return switch (isEnabled) {
            case "true" ->
                Finding.error(
                        subject + ", but " + node
                                + " has cdc_enabled: true. It refuses writes once its cdc_raw is full.",
                        remedy);
            case "false" ->
                new Finding(
                        Finding.Level.NOTE,
                        subject + ". A watermark covers its writes once they have reached a captured node.",
                        "");
            default -> Finding.warning(subject + ", and " + node + " does not tell its settings.", remedy);
        };
    }
}
