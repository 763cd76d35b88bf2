package io.tailrace.cli.status;

import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.status.SnapshotSummary;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Units;
import io.tailrace.cli.common.TextColumns;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A status as one screen. */
final class StatusText {
    private static final String UNKNOWN = "-";

    private StatusText() {}

    static List<String> lines(Status status) {
        return Stream.of(
                        status.nodes().isEmpty() ? List.of("No agent has sent a heartbeat.") : nodes(status),
                        stages(status),
                        status.tables().isEmpty() ? List.of("No table is captured.") : tables(status),
                        notes(status))
                .filter(section -> !section.isEmpty())
                .flatMap(
                        section -> Stream.concat(Stream.of(""), section.stream().map(String::stripTrailing)))
                .skip(1)
                .toList();
    }

    private static List<String> sourceTasks(Status status) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("SOURCE TASK", "STATE", "HEARTBEAT", "LAG")));
        status.nodes()
                .forEach(task -> rows.add(List.of(
                        task.id().toString(),
                        task.state().toString(),
                        time(task.heartbeatAgeMs(), " ago"),
                        time(task.lagMs(), ""))));
        return TextColumns.align(rows);
    }

    private static List<String> nodes(Status status) {
        if (status.hasSourceTasks()) {
            return sourceTasks(status);
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("NODE", "ADDRESS", "AGENT", "HEARTBEAT", "LAST CHANGE", "LAG", "CDC_RAW", "SPOOL"));
        for (Status.Node node : status.nodes()) {
            NodeFacts facts = node.cassandra();
            rows.add(List.of(
                    node.id().toString(),
                    facts == null ? UNKNOWN : facts.address(),
                    node.state().toString(),
                    time(node.heartbeatAgeMs(), " ago"),
                    time(node.lastChangeAgeMs(), " ago"),
                    time(node.lagMs(), ""),
                    facts == null ? UNKNOWN : Units.cdcRaw(facts),
                    facts == null ? UNKNOWN : Units.size(facts.spoolBytes())));
        }
        return TextColumns.align(rows);
    }

    private static List<String> stages(Status status) {
        Status.Reconciler reconciler = status.reconciler();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("STAGE", "STATE", "WORKERS", "LAG"));
        rows.add(stage("reconciler", reconciler.state(), reconciler.threads(), reconciler.completeness()));
        status.sinks()
                .forEach(sink ->
                        rows.add(stage("sink " + sink.name(), sink.state(), sink.tasks(), sink.completeness())));
        return TextColumns.align(rows);
    }

    private static List<String> stage(String name, Status.State state, int workers, Status.Completeness completeness) {
        return List.of(name, state.toString(), Integer.toString(workers), time(completeness.watermarkLagMs(), ""));
    }

    private static List<String> tables(Status status) {
        List<String> titles = new ArrayList<>(List.of("TABLE", "SNAPSHOT", "PARKED", "RECONCILER"));
        List<String> sinks = status.sinks().stream()
                .map(Status.Sink::name)
                .filter(sink ->
                        status.tables().stream().anyMatch(table -> table.sinks().containsKey(sink)))
                .toList();
        sinks.forEach(sink -> titles.add(sink.toUpperCase(Locale.ROOT)));
        List<List<String>> rows = new ArrayList<>(List.of(titles));
        for (Status.Table table : status.tables()) {
            List<String> row = new ArrayList<>(List.of(
                    table.name(),
                    snapshot(table, status.nodes().size()),
                    Long.toString(table.parked()),
                    lag(table.completeness(), table.reconciler())
                            + (table.withheld() == 0 ? "" : ", " + table.withheld() + " withheld")));
            sinks.forEach(sink -> row.add(copy(table.sinks().get(sink))));
            rows.add(row);
        }
        return TextColumns.align(rows);
    }

    private static String snapshot(Status.Table table, int nodes) {
        SnapshotSummary snapshot = SnapshotSummary.of(table, nodes);
        return switch (snapshot.state()) {
            case "unknown" -> UNKNOWN;
            case "running" -> snapshot.percent() + "%";
            default -> snapshot.state();
        };
    }

    private static List<String> notes(Status status) {
        List<String> notes = new ArrayList<>();
        for (Status.Table table : status.tables()) {
            for (Status.Snapshot snapshot : table.snapshots()) {
                // A node without an agent would fill the screen with a line for each table.
                if (!status.isAgentDown(snapshot.node())) {
                    notes.add("Snapshot of " + table.name() + " on " + snapshot.node() + ": " + snapshot.description());
                }
            }
        }
        for (Status.Table table : status.tables()) {
            if (table.stop() != null && table.stop().kind() != CaptureStop.Kind.IMPOSSIBLE) {
                notes.add(table.name() + " is not captured, so its copies are not being updated. "
                        + table.stop().detail() + " To remove its topics, run tailrace retire.");
            }
        }
        if (status.parked() > 0) {
            notes.add(status.parked() + " parked in all. See tailrace parked list.");
        }
        notes.addAll(status.notes());
        return notes;
    }

    private static String copy(Status.@Nullable Copy copy) {
        if (copy == null) {
            return UNKNOWN;
        }
        SinkNote note = copy.note();
        return lag(copy.completeness(), copy.backlog())
                + (note.blocked().isEmpty() ? "" : ", blocked")
                + (note.replaying().isEmpty() ? "" : ", replaying")
                + (note.setAside() == 0 ? "" : ", " + note.setAside() + " set aside");
    }

    private static String lag(Status.Completeness completeness, Backlog backlog) {
        return time(completeness.watermarkLagMs(), "")
                + (backlog.events() == 0 ? "" : ", " + backlog.events() + " unread");
    }

    private static String time(@Nullable Long millis, String suffix) {
        return millis == null ? UNKNOWN : Units.time(millis) + suffix;
    }
}
