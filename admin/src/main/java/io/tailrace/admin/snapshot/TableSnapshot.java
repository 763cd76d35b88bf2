package io.tailrace.admin.snapshot;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.status.NodeStates;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.control.SnapshotStatus.Phase;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;

/** One table's latest snapshot, as far as the control topic has been read. */
public final class TableSnapshot {
    private static final Duration POLL = Duration.ofMillis(250);
    /** An agent takes a moment to notice that a table's capture has been switched on. */
    private static final Duration CAPTURE_DELAY = Duration.ofSeconds(4);

    public enum Outcome {
        DONE,
        DROPPED,
        NOT_CAPTURED,
        FAILED
    }

    private final PipelineClient pipeline;
    private final ControlLog control;
    private final TableName table;
    private long requested = Generation.NONE;

    /** @throws SetupException if no agent captures the table */
    public TableSnapshot(PipelineClient pipeline, TableName table) {
        this.pipeline = pipeline;
        this.control = pipeline.control();
        this.table = control.require(table.toString(), pipeline.settings().topicPrefix())
                .table()
                .name();
    }

    /** Asks every agent to hold the snapshots of all tables, or to go on with them. */
    public static void pauseAll(PipelineClient pipeline, boolean arePaused) {
        pipeline.request(List.of(new ControlRecord.Pause(arePaused)));
    }

    /** Asks every agent for a new one. */
    public void request(String reason) {
        control.catchUp();
        var request = ControlRecord.Resync.after(control.newest(table).orElseThrow(), reason);
        pipeline.request(List.of(request));
        requested = request.generation();
    }

    /** Waits until every node has finished or one cannot. The listener gets each change of {@link #nodes}. */
    public Outcome follow(BiConsumer<UUID, String> listener) {
        Map<UUID, String> told = new HashMap<>();
        Deadline grace = Deadline.after(CAPTURE_DELAY);
        while (true) {
            control.poll(POLL);
            if (Generation.isDropped(generation())) {
                return Outcome.DROPPED;
            }
            nodes().forEach((node, state) -> {
                if (!state.equals(told.put(node, state))) {
                    listener.accept(node, state);
                }
            });
            if (isDone()) {
                return Outcome.DONE;
            }
            if (grace.hasPassed()
                    && control.ring().stream().anyMatch(node -> stop(node).isPresent())) {
                return Outcome.NOT_CAPTURED;
            }
            if (hasFailed()) {
                return Outcome.FAILED;
            }
        }
    }

    public boolean isDone() {
        return !control.ring().isEmpty() && control.ring().stream().allMatch(node -> isIn(Phase.DONE, node));
    }

    public boolean hasFailed() {
        return control.ring().stream().anyMatch(node -> isIn(Phase.FAILED, node));
    }

    /** How it stands on each node, in words. */
    public Map<UUID, String> nodes() {
        Map<UUID, String> states = new TreeMap<>();
        control.ring().forEach(node -> states.put(node, describe(node)));
        return states;
    }

    private String describe(UUID node) {
        Heartbeat beat = control.heartbeats().get(node);
        boolean isSilent = beat == null || System.currentTimeMillis() - beat.sentAt() > NodeStates.SILENCE_MILLIS;
        if (isSilent && !isIn(Phase.DONE, node)) {
            return "its agent is silent. Start the node and its agent, or remove the node from the cluster";
        }
        return stop(node)
                .map(stop -> "stopped. " + stop.detail())
                .or(() -> control.snapshot(table, node, generation()).map(SnapshotStatus::describe))
                .orElse("waiting for its agent to begin; the table must have cdc = true");
    }

    private long generation() {
        return Math.max(requested, control.generation(table));
    }

    private boolean isIn(Phase phase, UUID node) {
        return control.snapshot(table, node, generation())
                .map(SnapshotStatus::phase)
                .equals(Optional.of(phase));
    }

    private Optional<CaptureStop> stop(UUID node) {
        return Optional.ofNullable(control.reports(table).get(node)).map(ControlLog.Report::stop);
    }
}
