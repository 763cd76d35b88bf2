package io.tailrace.admin.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline at one moment. The components' names are those of {@code status --json}.
 *
 * @param parked all parked entries, also those of no table or a dropped one
 * @param strayTopics those that are named like a table's, and belong to none
 * @param repartitioning whether everything waits for a change of the partition count
 * @param notes what could not be seen, and why
 */
public record Status(
        String prefix,
        List<Node> nodes,
        Reconciler reconciler,
        List<Sink> sinks,
        List<Table> tables,
        long parked,
        List<String> strayTopics,
        boolean repartitioning,
        List<String> notes) {

    /** Whether the nodes are the tasks of the ScyllaDB source, whose heartbeats tell of no commit log. */
    public boolean hasSourceTasks() {
        List<Node> heard =
                nodes.stream().filter(node -> node.heartbeatAgeMs != null).toList();
        return !heard.isEmpty() && heard.stream().allMatch(node -> node.cassandra == null);
    }

    /** Whether the node's agent is silent, or has never run. */
    public boolean isAgentDown(UUID id) {
        return nodes.stream()
                .anyMatch(node -> node.id.equals(id) && (node.state == State.SILENT || node.state == State.NO_AGENT));
    }

    public enum State {
        /** Keeping up. An agent has also published something lately. */
        RUNNING,
        /** An agent that keeps up, and has nothing to publish. */
        IDLE,
        /** An agent that has not caught up since its start, or a group or task that is being assigned. */
        STARTING,
        BEHIND,
        /** The node runs with {@code cdc_enabled: false}. */
        CDC_OFF,
        /** An agent whose heartbeats have stopped. */
        SILENT,
        /** A node of the ring that never had a heartbeat. */
        NO_AGENT,
        STOPPED,
        PAUSED,
        /** A connector with a task that no worker runs. */
        UNASSIGNED,
        /** A connector whose topics match no table. */
        NO_TOPICS,
        /** A consumer group that has outlived its connector or program. */
        GONE,
        FAILED;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Null stands for what is not known.
     *
     * @param clockOffsetMs how far the node's clock is ahead of this machine's; 0 unless that is over ten seconds
     * @param cassandra null for a source that has no {@code cdc_raw}
     */
    public record Node(
            UUID id,
            State state,
            @Nullable Long heartbeatAgeMs,
            @Nullable Long lagMs,
            @Nullable Long lastChangeAgeMs,
            long clockOffsetMs,
            @Nullable NodeFacts cassandra) {

        /** For how long {@code cdc_raw} has room at the node's recent rate, counted from the agent's last word. Null if it does not fill. */
        @JsonProperty
        public @Nullable Long cdcRawLeftMs() {
            if (cassandra == null || cassandra.logBytesPerSecond() <= 0) {
                return null;
            }
            long room = cassandra.cdcRawLimitBytes() - cassandra.cdcRawBytes();
            return Math.max(0, room * 1000 / cassandra.logBytesPerSecond() - requireNonNullElse(heartbeatAgeMs, 0L));
        }

        public String label() {
            return "Node " + id + (cassandra == null ? "" : " at " + cassandra.address());
        }
    }

    /** Both are null where there is no watermark. */
    public record Completeness(
            @Nullable String completeUntil, @Nullable Long watermarkLagMs) {
        public static final Completeness UNKNOWN = new Completeness(null, null);

        /** @param watermark 0 for none */
        public static Completeness of(long watermark, long now) {
            return watermark <= 0
                    ? UNKNOWN
                    : new Completeness(Instant.ofEpochMilli(watermark).toString(), Math.max(0, now - watermark));
        }

        /** The oldest of those that are known. */
        public static Completeness least(Stream<Completeness> all) {
            return all.filter(each -> each.watermarkLagMs != null)
                    .max(Comparator.comparing(each -> requireNonNull(each.watermarkLagMs)))
                    .orElse(UNKNOWN);
        }
    }

    /** @param lagMs the age of the oldest change that it has not read, which tells whether it is the one that is slow */
    public record Reconciler(
            State state,
            int threads,
            long lagMs,
            @JsonUnwrapped Completeness completeness) {}

    /** A connector, or without Connect's API a consumer group, that reads row topics. */
    public record Sink(
            String name,
            State state,
            int tasks,
            long lagMs,
            @JsonUnwrapped Completeness completeness) {}

    /**
     * @param snapshots the nodes that have not finished theirs
     * @param unfinishedTasks how many reconciler tasks have yet to apply the latest snapshot
     * @param filling whether its row topic lacks rows, as one does that is new or has lost records
     * @param withheld the rows that no event can hold
     * @param completeness of its row topic
     * @param sinks by name, those that read the table
     * @param excluded the columns whose values stay on the nodes
     * @param stop why it is not captured; null while it is
     */
    public record Table(
            String name,
            long generation,
            List<Snapshot> snapshots,
            long unfinishedTasks,
            boolean filling,
            long parked,
            long withheld,
            @JsonUnwrapped Completeness completeness,
            Backlog reconciler,
            Map<String, Copy> sinks,
            Set<String> excluded,
            @Nullable CaptureStop stop) {}

    /** A table in one sink. */
    public record Copy(
            @JsonUnwrapped Backlog backlog,
            @JsonUnwrapped SinkNote note,
            @JsonUnwrapped Completeness completeness) {}

    /** @param phase waiting, running or failed */
    public record Snapshot(UUID node, String phase, int percent, String description) {}
}
