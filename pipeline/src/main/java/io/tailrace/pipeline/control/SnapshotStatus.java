package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;

/**
 * How far one node is with the snapshot of a generation.
 *
 * @param secondsLeft an estimate while it runs; otherwise 0
 * @param detail what it waits for, or why it failed
 * @param endOffsets once done, for each partition of the change topic, the offset before which all of it lies
 */
public record SnapshotStatus(Phase phase, int percent, long secondsLeft, String detail, List<Long> endOffsets) {
    public enum Phase {
        WAITING,
        RUNNING,
        /** It is tried again. */
        FAILED,
        DONE
    }

    /** What it waits for while an operator has paused all snapshots. */
    public static final String RESUMPTION = "tailrace snapshot --resume";

    public static SnapshotStatus waiting(String forWhat) {
        return new SnapshotStatus(Phase.WAITING, 0, 0, forWhat, List.of());
    }

    public static SnapshotStatus running(int percent, long secondsLeft) {
        return new SnapshotStatus(Phase.RUNNING, percent, secondsLeft, "", List.of());
    }

    public static SnapshotStatus failed(String problem) {
        return new SnapshotStatus(Phase.FAILED, 0, 0, problem, List.of());
    }

    /** With no offsets where the generation needs no snapshot. */
    public static SnapshotStatus done(List<Long> endOffsets) {
        return new SnapshotStatus(Phase.DONE, 100, 0, "", endOffsets);
    }

    /** It keeps its percentage. */
    public SnapshotStatus paused() {
        return new SnapshotStatus(Phase.WAITING, percent, 0, RESUMPTION, List.of());
    }

    public boolean isDone() {
        return phase == Phase.DONE;
    }

    public String describe() {
        return switch (phase) {
            case WAITING -> "waiting for " + detail;
            case RUNNING ->
                percent + "% done"
                        + (secondsLeft == 0
                                ? ""
                                : ", about " + (secondsLeft < 120 ? secondsLeft + " s" : secondsLeft / 60 + " min")
                                        + " left");
            case FAILED -> "stopped: " + detail;
            case DONE -> "done";
        };
    }

    public long endOffset(int partition) {
        return partition < endOffsets.size() ? endOffsets.get(partition) : 0;
    }

    void write(ObjectNode json) {
        json.put("phase", phase.name().toLowerCase(Locale.ROOT))
                .put("percent", percent)
                .put("seconds_left", secondsLeft)
                .put("detail", detail);
        endOffsets.forEach(json.putArray("end_offsets")::add);
    }

    static SnapshotStatus of(JsonNode json) {
        return new SnapshotStatus(
                Phase.valueOf(json.required("phase").asText().toUpperCase(Locale.ROOT)),
                json.required("percent").asInt(),
                json.required("seconds_left").asLong(),
                json.required("detail").asText(),
                json.required("end_offsets").valueStream().map(JsonNode::asLong).toList());
    }
}
