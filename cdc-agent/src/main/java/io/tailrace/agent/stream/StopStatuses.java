package io.tailrace.agent.stream;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.CaptureStop.Kind;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord.Status;
import io.tailrace.pipeline.control.SnapshotStatus;
import java.util.List;
import java.util.Optional;

/** The statuses of tables that this node once captured, and is no longer asked to. */
record StopStatuses(LocalNode node, ControlLog control) {
    /** Empty if the control topic has no word from this node to correct, so that a retired table stays so. */
    Optional<Status> status(TableName name, TableCapture capture) {
        TableLayout layout = node.catalog().layouts().get(capture.tableId());
        boolean hasBacklog = layout != null && layout.isCaptured();
        ControlLog.Report own = control.reports(name).get(node.id());
        CaptureStop stop = stop(capture);
        if (own == null ? !hasBacklog : own.generation() == capture.generation() && stop.equals(own.stop())) {
            return Optional.empty();
        }
        // Later changes to its schema are nobody's business, and would have the reconciler emit rows.
        Optional<TableDefinition> announced = control.newest(name)
                .map(Status::table)
                .filter(table -> table.id().equals(capture.tableId()));
        Optional<TableDefinition> known = Optional.ofNullable(layout).map(TableLayout::definition);
        SnapshotStatus snapshot = stop.kind() == Kind.DROPPED
                ? SnapshotStatus.done(List.of())
                : SnapshotStatus.waiting("its capture to go on");
        return (hasBacklog ? known : announced.or(() -> known))
                .map(table -> new Status(node.id(), table, capture.generation(), snapshot, stop));
    }

    private CaptureStop stop(TableCapture capture) {
        if (Generation.isDropped(capture.generation())) {
            return new CaptureStop(Kind.DROPPED, "It was dropped.");
        }
        return new CaptureStop(
                Kind.OFF,
                node.catalog().hasCdc(capture.tableId())
                        ? "The agent's " + AgentSettings.TABLE_INCLUDE + " or " + AgentSettings.TABLE_EXCLUDE
                                + " leaves it out."
                        : "It has cdc = false.");
    }
}
