package io.tailrace.admin.status;

import io.tailrace.admin.text.TextColumns;
import io.tailrace.admin.text.Units;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A status as one screen. */
public final class StatusText {
    private static final String UNKNOWN = "-";

    private StatusText() {}

    public static List<String> lines(Status status) {
        List<String> lines = new ArrayList<>();
        lines.addAll(status.nodes().isEmpty() ? List.of("No agent has sent a heartbeat.") : nodes(status));
        lines.add("");
        lines.addAll(stages(status));
        lines.add("");
        lines.addAll(status.tables().isEmpty() ? List.of("No table is captured.") : tables(status));
        List<String> notes = notes(status);
        if (!notes.isEmpty()) {
            lines.add("");
            lines.addAll(notes);
        }
        return lines.stream().map(String::stripTrailing).toList();
    }

    private static List<String> nodes(Status status) {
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
                    facts == null ? UNKNOWN : cdcRaw(facts),
                    facts == null ? UNKNOWN : Units.size(facts.spoolBytes())));
        }
        return TextColumns.align(rows);
    }

    public static String cdcRaw(NodeFacts facts) {
        return Math.round(100 * facts.cdcRawUse()) + "% of " + Units.size(facts.cdcRawLimitBytes());
    }

    private static List<String> stages(Status status) {
        Status.Reconciler reconciler = status.reconciler();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("STAGE", "STATE", "WORKERS", "LAG"));
        rows.add(List.of(
                "reconciler",
                reconciler.state().toString(),
                Integer.toString(reconciler.threads()),
                Units.time(reconciler.lagMs())));
        status.sinks()
                .forEach(sink -> rows.add(List.of(
                        "sink " + sink.name(),
                        sink.state().toString(),
                        Integer.toString(sink.tasks()),
                        Units.time(sink.lagMs()))));
        return TextColumns.align(rows);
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
                    backlog(table.reconciler().events(), table.reconciler().lagMs())));
            sinks.forEach(sink -> row.add(copy(table.sinks().get(sink))));
            rows.add(row);
        }
        return TextColumns.align(rows);
    }

    private static String snapshot(Status.Table table, int nodes) {
        if (table.stop() != null) {
            return "not captured";
        }
        if (table.snapshots().isEmpty()) {
            return nodes == 0 ? UNKNOWN : "done";
        }
        if (table.snapshots().stream().anyMatch(snapshot -> snapshot.phase().equals("failed"))) {
            return "failed";
        }
        int missing = table.snapshots().stream()
                .mapToInt(snapshot -> 100 - snapshot.percent())
                .sum();
        return Math.min(99, 100 - missing / nodes) + "%";
    }

    private static List<String> notes(Status status) {
        List<String> notes = new ArrayList<>();
        for (Status.Table table : status.tables()) {
            for (Status.Snapshot snapshot : table.snapshots()) {
                // A node without an agent would fill the screen with a line for each table.
                if (status.nodes().stream()
                        .noneMatch(node -> node.id().equals(snapshot.node())
                                && node.state().isAway())) {
                    notes.add("Snapshot of " + table.name() + " on " + snapshot.node() + ": " + snapshot.description());
                }
            }
        }
        for (Status.Table table : status.tables()) {
            if (table.stop() != null && table.stop().kind() != CaptureStop.Kind.IMPOSSIBLE) {
                notes.add(table.name() + " is not captured, and its copies stand still. "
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
        return backlog(copy.events(), copy.lagMs())
                + (copy.blocked().isEmpty() ? "" : ", blocked")
                + (copy.replaying().isEmpty() ? "" : ", replaying")
                + (copy.setAside() == 0 ? "" : ", " + copy.setAside() + " set aside");
    }

    private static String backlog(long events, long lagMs) {
        return events == 0 ? "0" : events + " (" + Units.time(lagMs) + ")";
    }

    private static String time(@Nullable Long millis, String suffix) {
        return millis == null ? UNKNOWN : Units.time(millis) + suffix;
    }
}
