package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;
import static java.util.Objects.requireNonNull;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.admin.status.Units;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The findings that follow from a {@link Status} alone. */
public final class StatusChecks {
    /** Those of the alerts on {@code cdc_raw}. */
    private static final double FILLING = 0.6;

    private static final double NEARLY_FULL = 0.8;
    private static final int NAMES_SHOWN = 5;

    private StatusChecks() {}

    /** What keeps changes from flowing, or a copy from being right. */
    public static List<Finding> errors(Status status) {
        return Stream.of(agents(status), tables(status), reconciler(status), SinkChecks.run(status))
                .flatMap(List::stream)
                .filter(finding -> finding.level() == Finding.Level.ERROR)
                .toList();
    }

    static List<Finding> agents(Status status) {
        List<Finding> found = new ArrayList<>();
        if (status.nodes().isEmpty()) {
            found.add(error("No agent has sent a heartbeat.", "Start an agent on every node, with this topic.prefix."));
        }
        for (Status.Node node : status.nodes()) {
            Optional.ofNullable(state(node)).ifPresent(found::add);
            if (node.clockOffsetMs() != 0) {
                found.add(warning(
                        node.label() + " has a clock that is " + Units.time(Math.abs(node.clockOffsetMs()))
                                + " from this machine's.",
                        "Run NTP on both: TTL expiry and the reported lag depend on these clocks."));
            }
            if (node.cassandra() != null) {
                settings(node.label(), node.cassandra(), found);
            }
        }
        return found;
    }

    private static @Nullable Finding state(Status.Node node) {
        String name = node.label();
        return switch (node.state()) {
            case NO_AGENT ->
                error(
                        name + " has no agent. No resync ends without it, and while it is up no row expires.",
                        "Start an agent there; nodetool status has its address. If the node is gone, run nodetool removenode.");
            case SILENT ->
                error(
                        name + " has sent no heartbeat for " + Units.time(requireNonNull(node.heartbeatAgeMs())) + ".",
                        "Start its agent. If that runs, its /health says what it waits for.");
            case CDC_OFF -> Finding.cdcDisabled(name);
            case BEHIND ->
                error(
                        name + " has an agent that is " + Units.time(requireNonNull(node.lagMs())) + " behind.",
                        "If that grows, give the agent more CPU, or Kafka more capacity.");
            case STARTING ->
                error(
                        name + " has an agent that has not caught up since its start.",
                        "Wait. If this lasts, its /health says what it waits for.");
            default -> null;
        };
    }

    private static void settings(String node, NodeFacts facts, List<Finding> found) {
        if (facts.cdcRawUse() >= FILLING) {
            found.add(new Finding(
                    facts.cdcRawUse() >= NEARLY_FULL ? Finding.Level.ERROR : Finding.Level.WARNING,
                    node + " has its cdc_raw at " + Units.cdcRaw(facts) + ". When it is full, Cassandra "
                            + (facts.cdcBlockWrites() ? "refuses writes." : "deletes unread changes."),
                    "Follow TailraceCdcRawFilling in docs/guides/runbook.md."));
        }
        if (facts.spoolBytes() > 0) {
            found.add(warning(
                    node + " has " + Units.size(facts.spoolBytes()) + " in its spool.",
                    "It drains by itself. If it grows, follow TailraceAgentNotFlowing in docs/guides/runbook.md."));
        }
        if (!facts.cdcBlockWrites()) {
            found.add(warning(
                    node + " has cdc_block_writes: false, so a full cdc_raw costs a resync of every table.",
                    "Set it to true, unless writes must go on at that price."));
        }
        if (!facts.cdcOnRepairEnabled()) {
            found.add(warning(
                    node
                            + " has cdc_on_repair_enabled: false, so each repair or load that streams a table to it costs a resync.",
                    "Set it to true."));
        }
        if (facts.hiddenMs() > 1000) {
            found.add(
                    warning(
                            node + " shows its agent a write only after up to " + Units.time(facts.hiddenMs()) + ".",
                            "For less than a second, keep commit.log.read.ahead.enabled on, and the commit log uncompressed and memory-mapped."));
        }
    }

    static List<Finding> tables(Status status) {
        List<Finding> found = new ArrayList<>();

        for (Status.Table table : status.tables()) {
            for (Status.Snapshot snapshot : table.snapshots()) {
                if (snapshot.phase().equals("failed")) {
                    found.add(error(
                            "The snapshot of " + table.name() + " on node " + snapshot.node() + " has "
                                    + snapshot.description(),
                            "Fix that. The agent retries automatically, or at once if you run tailrace snapshot."));
                } else if (snapshot.description().endsWith(StatusReader.NOT_BEGUN)
                        && !status.isAgentDown(snapshot.node())) {
                    found.add(
                            warning(
                                    "The agent of node " + snapshot.node() + " is not capturing " + table.name()
                                            + " yet, and others are.",
                                    "If this lasts, check that all agents have the same table lists, and that the schema agrees."));
                }
            }
            if (table.stop() != null && table.stop().kind() == CaptureStop.Kind.IMPOSSIBLE) {
                found.add(Finding.error(table.stop().detail()));
            }
            if (table.parked() > 0) {
                found.add(error(
                        "Sinks lack " + table.parked() + " parked changes of " + table.name() + ".",
                        "See their reasons with tailrace parked list, fix those, and run tailrace parked replay."));
            }
        }
        if (!status.strayTopics().isEmpty()) {
            found.add(warning(
                    "No table has the topic " + some(status.strayTopics()) + ", which harms nothing.",
                    "Correct the client that asked for that name, and delete the topic."));
        }
        long others = status.parked()
                - status.tables().stream().mapToLong(Status.Table::parked).sum();
        if (others > 0) {
            found.add(warning(
                    others + " parked entries belong to no captured table.",
                    "See them with tailrace parked list, then replay or discard them."));
        }
        return found;
    }

    static List<Finding> reconciler(Status status) {
        if (status.repartitioning()) {
            return List.of(error(
                    "Everything waits for a change of the partition count.",
                    "If tailrace repartition no longer runs, run it again."));
        }
        Status.Reconciler reconciler = status.reconciler();
        return switch (reconciler.state()) {
            case STOPPED ->
                List.of(error(
                        "No reconciler runs with the prefix " + status.prefix() + ".", "Start tailrace reconciler."));
            case BEHIND ->
                List.of(error(
                        "The reconciler is " + Units.time(reconciler.lagMs()) + " behind.",
                        "Follow TailraceReconcilerBehind in docs/guides/runbook.md."));
            default -> List.of();
        };
    }

    /** The first few names, and how many more there are. */
    static String some(List<String> names) {
        int shown = Math.min(NAMES_SHOWN, names.size());
        return String.join(", ", names.subList(0, shown))
                + (shown == names.size() ? "" : " and " + (names.size() - shown) + " more");
    }
}
