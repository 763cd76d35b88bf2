package io.tailrace.scylla.capture;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.scylla.config.TaskShare;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The rule for a table's generation, from the control topic and one task's checkpoints.
 *
 * <p>A generation is whole if its snapshot and its part of the log leave no gap between them. Each task sets its floor
 * in the log, then announces the generation; no task scans until all have announced, and late writes from before the
 * floors have arrived. A task that cannot go on from its floor therefore needs a generation that it has never announced,
 * and so does one that has announced a stop.
 *
 * @param reports by node
 * @param requested the generation that a resync of this table asks for
 */
record TaskGenerations(UUID tableId, TaskShare share, Map<UUID, ControlLog.Report> reports, long requested) {
    /** @param isResumed whether the checkpoints hold as they are */
    record Decision(long generation, boolean isResumed) {}

    static TaskGenerations of(TableDefinition table, TaskShare share, ControlLog control) {
        long requested = control.request(table.name())
                .filter(request -> request.tableId().equals(table.id()))
                .map(ControlRecord.Resync::generation)
                .orElse(Generation.NONE);
        return new TaskGenerations(table.id(), share, control.reports(table.name()), requested);
    }

    /**
     * @param reached the generations of the task's checkpoints for this table, fit or not
     * @param isWhole whether every slice has one from which it can go on
     */
    Decision decide(Set<Long> reached, boolean isWhole) {
        long predecessor = Generation.NONE;
        long highest = requested;
        long begun = reached.stream().max(Long::compare).orElse(Generation.NONE);
        long stopped = Generation.NONE;
        Set<UUID> peers = share.peers();
        for (Map.Entry<UUID, ControlLog.Report> each : reports.entrySet()) {
            ControlLog.Report report = each.getValue();
            if (!report.tableId().equals(tableId) || Generation.isDropped(report.generation())) {
                predecessor = Math.max(predecessor, report.generation());
            } else if (peers.contains(each.getKey())) {
                highest = Math.max(highest, report.generation());
            } else {
                // This task, or one that may have had its slices under another split.
                begun = Math.max(begun, report.generation());
                stopped = Math.max(stopped, report.stop() == null ? Generation.NONE : report.generation());
            }
        }
        highest = Math.max(Math.max(highest, begun), Generation.afterReset(predecessor));
        if (isWhole && stopped < highest && reached.equals(Set.of(highest))) {
            return new Decision(highest, true);
        }
        return new Decision(begun == highest ? highest + 1 : highest, false);
    }

    boolean areAllDone(long generation) {
        return Stream.concat(Stream.of(share.node()), share.peers().stream())
                .map(reports::get)
                .allMatch(report -> report != null
                        && report.generation() == generation
                        && report.snapshot().isDone());
    }

    boolean havePeersJoined(long generation) {
        return share.peers().stream()
                .map(reports::get)
                .allMatch(report -> report != null && report.generation() == generation);
    }
}
