package io.tailrace.console.actions;

import static java.util.stream.Collectors.joining;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.snapshot.TableSnapshot;
import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.admin.status.Units;
import io.tailrace.agent.ParkedEntries;
import io.tailrace.agent.parked.ParkedReplay;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.TableDetail;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.verifier.RowTracer;
import io.tailrace.verifier.Verifier;
import io.tailrace.verifier.VerifyOptions;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.trace.TracedKey;
import java.util.List;

/** What {@code verify}, {@code snapshot} and {@code parked replay} do. */
record TableActions(ConsoleTarget target, Reading reading, ActionRequest request) {
    ActionPlan verify() {
        return new ActionPlan(
                "Verify " + scope(),
                List.of(reads(), "Lists the rows that are missing, extra or different. Writes can go on meanwhile."),
                true,
                run -> compare(run, false));
    }

    ActionPlan repair() {
        return new ActionPlan(
                "Repair " + scope(),
                List.of(
                        reads(),
                        "Has the reconciler publish each wrong row again, and a delete for each extra one. Every consumer of the row topic gets those events.",
                        "Resyncs a table if the reconciler has a row of it wrong too."),
                false,
                run -> compare(run, true));
    }

    private String scope() {
        return request.tablesInWords() + " in " + sinks();
    }

    /** The sinks of files are compared all together. */
    private boolean namesSink() {
        return !request.sink().isEmpty() && target.sinkFiles().isEmpty();
    }

    private String sinks() {
        return namesSink() ? request.sink() : "every sink";
    }

    private String reads() {
        return "Reads " + request.tablesInWords() + " from Cassandra at consistency ALL, up to "
                + Units.count(VerifyOptions.DEFAULT_RATE, "row") + " a second, and compares it with "
                + sinks() + ".";
    }

    private String compare(ActionRun run, boolean repairs) {
        VerifyOptions options = VerifyOptions.whole(
                request.tables(), namesSink() ? request.sinks() : List.of(), target.sinkFiles(), repairs);
        Verifier.run(target.settings(), options, run, run::add);
        return switch (VerifyResult.overall(run.results())) {
            case EQUAL -> "All rows are equal.";
            case REPAIRED -> "Rows differed, and are equal now.";
            case DIFFERENT -> run.warn("Rows differ.");
            case UNKNOWN, SKIPPED -> run.warn("Not everything could be compared.");
        };
    }

    ActionPlan repairRow() {
        TableDefinition table = definition();
        TracedKey.parse(table, request.key());
        return new ActionPlan(
                "Repair one row of " + table.name(),
                List.of(
                        "Has the reconciler publish what it holds of this row again, or a delete if it holds nothing. Every consumer of the row topic gets that event.",
                        "This cures a sink that differs from the row topic. If the row topic is wrong, resync the table."),
                false,
                run -> {
                    RowTracer.repeat(target.settings(), table.name(), request.key());
                    return "The reconciler has been asked. Trace the row again to see the result.";
                });
    }

    ActionPlan resync() {
        TableName table = definition().name();
        return new ActionPlan(
                "Resync " + table,
                List.of(
                        "Has the agents of "
                                + Units.count(reading.status().nodes().size(), "node") + " take a snapshot of " + table
                                + ", and publish all of it to Kafka.",
                        "The reconciler then corrects the rows that differ, and deletes those that no snapshot confirmed.",
                        "Changes keep flowing, but the table's watermark stands still until the end. A resync cannot be called off."),
                false,
                run -> resync(run, table));
    }

    private String resync(ActionRun run, TableName table) {
        try (PipelineClient pipeline = new PipelineClient(target.settings())) {
            TableSnapshot snapshot = new TableSnapshot(pipeline, table);
            snapshot.request("tailrace console");
            return switch (snapshot.follow((node, state) -> run.report("Node " + node + ": " + state))) {
                case DONE -> "Every node has finished. The reconciler now removes the rows that no snapshot confirmed.";
                case DROPPED -> run.warn(table + " was dropped.");
                case NOT_CAPTURED -> run.warn(table + " is not being captured. It is resynced once it is again.");
                case FAILED -> run.warn("A node's snapshot has failed, and its agent retries. See the table's page.");
            };
        }
    }

    ActionPlan replayParked() {
        long count = request.table().isEmpty()
                ? reading.status().parked()
                : TableDetail.tableOf(reading, request.table()).parked();
        return new ActionPlan(
                "Replay the parked changes of " + request.tablesInWords(),
                List.of(
                        "Sends " + Units.count(count, "parked change")
                                + " on their way again. Fix the cause first, or they are parked again.",
                        "What an agent parked stays, unless this console runs with that agent's settings."),
                false,
                run -> {
                    ParkedReplay replay = ParkedEntries.replay(
                            target.configFile(), request.table().isEmpty() ? null : request.table());
                    String outcome = "Replayed " + replay.replayed() + "; " + replay.left() + " still parked."
                            + replay.refusals().entrySet().stream()
                                    .map(refusal -> " " + refusal.getValue() + " of " + refusal.getKey() + ".")
                                    .collect(joining());
                    return replay.left() == 0 ? outcome : run.warn(outcome);
                });
    }

    private TableDefinition definition() {
        return TableDetail.factsOf(reading, request.require("table", request.table()))
                .definition();
    }
}
