package io.tailrace.admin.status;

import static java.util.Objects.requireNonNullElse;

import io.tailrace.pipeline.control.NodeFacts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The stage that adds the most to the age of a watermark.
 *
 * @param kind node, reconciler, table or sink
 * @param name a node's host id, or the name of the table or sink
 */
public record Bottleneck(String kind, String name, String reason) {
    /** A stage that keeps up adds less. */
    private static final long NOTICEABLE_MILLIS = 5_000;

    private record Share(long millis, Bottleneck stage) {}

    /** Empty while every stage keeps up. */
    public static Optional<Bottleneck> of(Status status, @Nullable UUID slowestNode) {
        List<Share> shares = new ArrayList<>();
        status.nodes().stream().filter(node -> node.id().equals(slowestNode)).forEach(node -> shares.add(share(node)));
        if (!shares.isEmpty() && slowestNode != null && status.isAgentDown(slowestNode)) {
            // Every watermark waits for it, however far behind another stage is.
            return Optional.of(shares.get(0).stage);
        }
        long upstream = shares.isEmpty() ? 0 : shares.get(0).millis;
        for (Status.Table table : status.tables()) {
            if (table.stop() == null) {
                shares.add(share(table, upstream));
                table.sinks().forEach((sink, copy) -> shares.add(share(sink, copy, table)));
            }
        }
        return shares.stream()
                .filter(share -> share.millis >= NOTICEABLE_MILLIS)
                .max(Comparator.comparingLong(Share::millis))
                .map(Share::stage);
    }

    private static Share share(Status.Node node) {
        Long lag = node.lagMs();
        // Until an agent counts as silent, its lag is that of its last heartbeat.
        long unheard = node.state() == Status.State.SILENT ? 0 : requireNonNullElse(node.heartbeatAgeMs(), 0L);
        long millis = lag == null ? Long.MAX_VALUE : lag + unheard;
        NodeFacts facts = node.cassandra();
        String name = facts == null ? node.label() : "The node at " + facts.address();
        String reason = node.state() == Status.State.NO_AGENT
                ? " has no agent."
                : lag == null ? " has an agent that has not caught up." : " is " + Units.time(millis) + " behind.";
        return new Share(millis, new Bottleneck("node", node.id().toString(), name + reason));
    }

    private static Share share(Status.Table table, long upstream) {
        Long lag = table.completeness().watermarkLagMs();
        if (!table.snapshots().isEmpty()) {
            return new Share(
                    lag == null ? NOTICEABLE_MILLIS : lag - upstream,
                    new Bottleneck("table", table.name(), "The snapshot of " + table.name() + " is not complete."));
        }
        long millis = lag == null ? table.reconciler().lagMs() : lag - upstream;
        return new Share(
                millis,
                new Bottleneck("reconciler", "reconciler", "The reconciler is " + Units.time(millis) + " behind."));
    }

    private static Share share(String sink, Status.Copy copy, Status.Table table) {
        Long own = copy.completeness().watermarkLagMs();
        Long topic = table.completeness().watermarkLagMs();
        long millis = own == null || topic == null ? copy.backlog().lagMs() : own - topic;
        // One that commits at intervals may just have missed a commit.
        return new Share(
                millis - 2 * copy.note().commitInterval(),
                new Bottleneck(
                        "sink", sink, "The sink " + sink + " is " + Units.time(millis) + " behind its row topics."));
    }
}
