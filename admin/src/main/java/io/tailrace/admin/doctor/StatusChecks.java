package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;
import static java.util.Objects.requireNonNull;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.admin.status.Units;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.SinkNote;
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
        return all(status).stream()
                .filter(finding -> finding.level() == Finding.Level.ERROR)
                .toList();
    }

    public static List<Finding> all(Status status) {
        return Stream.of(agents(status), tables(status), reconciler(status), sinks(status))
                .flatMap(List::stream)
                .toList();
    }

    static List<Finding> agents(Status status) {
        List<Finding> found = new ArrayList<>();
        if (status.nodes().isEmpty()) {
            found.add(error(
                    "No agent has sent a heartbeat.",
                    "Start an agent on every node, or the ScyllaDB source, with this topic.prefix."));
        }
        for (Status.Node node : status.nodes()) {
            (status.hasSourceTasks() ? ScyllaChecks.task(node) : Optional.ofNullable(state(node)))
                    .ifPresent(found::add);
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
                        "Start an agent there; nodetool status has its address. If the node is gone, run nodetool removenode. If its datacenter is not to be captured, set capture.datacenter on every agent.");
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
                    node + " has cdc_on_repair_enabled: false, so each stream of a table to it costs a resync.",
                    "Set it to true."));
        }
        if (facts.hiddenMs() > 1000) {
            found.add(warning(
                    node + " shows its agent a write only after up to " + Units.time(facts.hiddenMs()) + ".",
                    "Keep commit.log.read.ahead.enabled on, and the commit log uncompressed and memory-mapped."));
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
                    found.add(warning(
                            "The agent of node " + snapshot.node() + " is not capturing " + table.name()
                                    + " yet, and others are.",
                            "If this lasts, check schema agreement, and that all agents have the same table lists."));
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
        List<String> paused = status.tables().stream()
                .filter(table -> table.snapshots().stream()
                        .anyMatch(snapshot -> snapshot.description().endsWith(SnapshotStatus.RESUMPTION)))
                .map(Status.Table::name)
                .toList();
        if (!paused.isEmpty()) {
            found.add(warning(
                    "The snapshots of " + some(paused) + " are paused, so their watermarks stand still.",
                    "Run " + SnapshotStatus.RESUMPTION + "."));
        }
        for (Status.Table table : status.tables()) {
            if (table.withheld() > 0 && table.parked() == 0) {
                found.add(error(
                        "Sinks lack " + Units.count(table.withheld(), "withheld row") + " of " + table.name() + ".",
                        "Follow TailraceRowsTooLarge in docs/guides/runbook.md."));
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

    static List<Finding> sinks(Status status) {
        List<Finding> found = new ArrayList<>();
        for (Status.Sink sink : status.sinks()) {
            Optional.ofNullable(state(sink, status.prefix())).ifPresent(found::add);
        }
        status.tables()
                .forEach(table -> table.sinks().forEach((sink, copy) -> copy(sink, table.name(), copy.note(), found)));
        List<String> unread = status.tables().stream()
                .filter(table -> table.stop() == null && table.sinks().isEmpty())
                .map(Status.Table::name)
                .toList();
        // Without Connect's word, a sink that has not yet had a row of a table is not known to read it.
        if (!unread.isEmpty() && status.notes().isEmpty()) {
            found.add(warning(
                    "No connector reads " + some(unread) + ".",
                    "Unless other consumers do, register a sink or widen its topics.regex."));
        }
        return found;
    }

    private static @Nullable Finding state(Status.Sink sink, String prefix) {
        String name = sink.name();
        return switch (sink.state()) {
            case BEHIND ->
                error(
                        name + " is " + Units.time(sink.lagMs()) + " behind.",
                        "Follow TailraceSinkBehind in docs/guides/runbook.md.");
            case STOPPED, PAUSED ->
                error(
                        name + " is " + sink.state() + ", so its target is not being updated.",
                        "Resume it. If it is no longer wanted, delete it and its consumer group.");
            case UNASSIGNED ->
                error(
                        name + " has a task that no worker runs.",
                        "Start the worker that is down. Others take over after scheduled.rebalance.max.delay.ms.");
            case FAILED -> Finding.failedConnector(name);
            case NO_TOPICS ->
                error(
                        name + " reads no table: its topics or topics.regex matches no captured table's row topic.",
                        "For every table, set its topics.regex to " + prefix + "-rows\\..*");
            case GONE ->
                warning(
                        name + " has offsets in the row topics, but no active consumer, so it is falling behind.",
                        "Start that consumer again or, if it is no longer wanted, delete the consumer group.");
            default -> null;
        };
    }

    private static void copy(String sink, String table, SinkNote copy, List<Finding> found) {
        if (!copy.blocked().isEmpty()) {
            found.add(error(
                    sink + " cannot write " + table + ": " + copy.blocked(),
                    "Fix that in the target, and the table resumes automatically. Other tables are not affected."));
        }
        if (copy.setAside() > 0) {
            found.add(error(
                    sink + " has set aside " + Units.count(copy.setAside(), "row") + " of " + table + ": "
                            + copy.setAsideReason(),
                    "Correct or delete such a row in the source, and this clears automatically."));
        }
        if (!copy.replaying().isEmpty()) {
            found.add(warning(
                    sink + " is replaying " + table + ": " + copy.replaying(),
                    "Wait. Its copy can lack rows, or hold old ones, until that ends."));
        }
    }

    /** The first few names, and how many more there are. */
    static String some(List<String> names) {
        int shown = Math.min(NAMES_SHOWN, names.size());
        return String.join(", ", names.subList(0, shown))
                + (shown == names.size() ? "" : " and " + (names.size() - shown) + " more");
    }
}
