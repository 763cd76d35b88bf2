package io.tailrace.console.actions;

import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.SinkDetail;
import io.tailrace.console.watch.TableDetail;
import io.tailrace.support.errors.SetupException;

/** Checks a request against the pipeline, and says what it will do. */
public record ActionPlanner(ConsoleTarget target, Reading reading) {
    /** @throws SetupException if there is no such action, table or sink */
    public ActionPlan plan(ActionRequest request) {
        request.tables().forEach(table -> TableDetail.factsOf(reading, table));
        request.sinks().forEach(sink -> SinkDetail.of(reading.status(), sink));
        TableActions tables = new TableActions(target, reading, request);
        return switch (request.action()) {
            case "verify" -> tables.verify();
            case "repair" -> request.key().isEmpty() ? tables.repair() : tables.repairRow();
            case "resync" -> tables.resync();
            case "replay-parked" -> tables.replayParked();
            case "replay" -> SinkActions.of(target, reading, request).replay();
            case "pause" -> SinkActions.of(target, reading, request).pause();
            case "resume" -> SinkActions.of(target, reading, request).resume();
            default ->
                throw new SetupException(
                        "Give as the action one of verify, repair, resync, replay, replay-parked, pause and resume.");
        };
    }
}
