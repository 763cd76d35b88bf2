package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.text.Units;
import java.util.ArrayList;
import java.util.List;

/** What a {@link Status} tells of the sinks and their copies. */
final class SinkChecks {
    private SinkChecks() {}

    static List<Finding> run(Status status) {
        List<Finding> found = new ArrayList<>();
        status.sinks().forEach(sink -> state(sink, status.prefix(), found));
        status.tables().forEach(table -> table.sinks().forEach((sink, copy) -> copy(sink, table.name(), copy, found)));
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

    private static void state(Status.Sink sink, String prefix, List<Finding> found) {
        String name = sink.name();
        switch (sink.state()) {
            case BEHIND ->
                found.add(error(
                        name + " is " + Units.time(sink.lagMs()) + " behind.",
                        "Follow TailraceSinkBehind in docs/guides/runbook.md."));
            case STOPPED, PAUSED ->
                found.add(error(
                        name + " is " + sink.state() + ", so its copies stand still.",
                        "Resume it. If it is no longer wanted, delete it and its consumer group."));
            case UNASSIGNED ->
                found.add(error(
                        name + " has a task that no worker runs.",
                        "Start the worker that has gone. Others take over after scheduled.rebalance.max.delay.ms."));
            case FAILED ->
                found.add(error(
                        name + " has failed.",
                        "Read the cause at /connectors/" + name + "/status, put it right, and POST to /connectors/"
                                + name + "/restart?includeTasks=true&onlyFailed=true."));
            case NO_TOPICS ->
                found.add(error(
                        name + " reads no table: its topics or topics.regex matches no captured table's row topic.",
                        "For every table, set its topics.regex to " + prefix + "-rows\\..*"));
            case GONE ->
                found.add(warning(
                        name + " has offsets in the row topics, and nothing that reads them. Its copies stand still.",
                        "Start that reader again or, if it is no longer wanted, delete the consumer group."));
            default -> {}
        }
    }

    private static void copy(String sink, String table, Status.Copy copy, List<Finding> found) {
        if (!copy.blocked().isEmpty()) {
            found.add(error(
                    sink + " cannot write " + table + ": " + copy.blocked(),
                    "Put that right in the target. The table then goes on by itself, and the others flow meanwhile."));
        }
        if (copy.setAside() > 0) {
            found.add(error(
                    sink + " has set aside " + copy.setAside() + (copy.setAside() == 1 ? " row of " : " rows of ")
                            + table + ": " + copy.setAsideReason(),
                    "Correct or delete such a row in the source, and it clears itself."));
        }
        if (!copy.replaying().isEmpty()) {
            found.add(warning(
                    sink + " is replaying " + table + ": " + copy.replaying(),
                    "Wait. Its copy can lack rows, or hold old ones, until that ends."));
        }
    }
}
