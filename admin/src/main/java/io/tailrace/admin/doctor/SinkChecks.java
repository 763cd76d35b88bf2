package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Units;
import io.tailrace.pipeline.topics.SinkNote;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a {@link Status} tells of the sinks and their copies. */
final class SinkChecks {
    private SinkChecks() {}

    static List<Finding> run(Status status) {
        List<Finding> found = new ArrayList<>();
        status.sinks().stream()
                .map(sink -> state(sink, status.prefix()))
                .filter(Objects::nonNull)
                .forEach(found::add);
        status.tables()
                .forEach(table -> table.sinks().forEach((sink, copy) -> copy(sink, table.name(), copy.note(), found)));
        List<String> unread = status.tables().stream()
                .filter(table -> table.stop() == null && table.sinks().isEmpty())
                .map(Status.Table::name)
                .toList();
        // Without Connect's word, a sink that has not yet had a row of a table is not known to read it.
        if (!unread.isEmpty() && status.notes().isEmpty()) {
            found.add(warning(
                    "No connector reads " + StatusChecks.some(unread) + ".",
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
                        name
                                + " has offsets in the row topics, but no active consumer. Its target is not being updated.",
                        "Start that consumer again or, if it is no longer wanted, delete the consumer group.");
            default -> null;
        };
    }

    private static void copy(String sink, String table, SinkNote copy, List<Finding> found) {
        if (!copy.blocked().isEmpty()) {
            found.add(
                    error(
                            sink + " cannot write " + table + ": " + copy.blocked(),
                            "Fix that in the target. The table then resumes automatically, and other tables are not affected."));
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
}
