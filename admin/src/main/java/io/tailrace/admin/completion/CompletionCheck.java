package io.tailrace.admin.completion;

import static java.util.stream.Collectors.joining;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.kafka.WatermarkReader;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.admin.status.Units;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Whether row topics and their readers hold every write from before one time. Each answer is empty if so, and otherwise a sentence
 * that names the first stage that does not.
 */
public final class CompletionCheck implements AutoCloseable {
    private static final long SILENCE_MILLIS = 3 * Heartbeat.PERIOD.toMillis() + 1000;

    private final PipelineClient pipeline;
    private final ControlLog control;
    private final TopicNames names;
    private final WatermarkReader watermarks;

    public CompletionCheck(PipelineClient pipeline) {
        this.pipeline = pipeline;
        this.control = pipeline.control();
        this.names = pipeline.topics().names();
        this.watermarks = new WatermarkReader(pipeline.topics().admin(), names);
    }

    /** The present by the nodes' clocks, should this machine's be behind theirs. One node's wrong clock does not count. */
    public long now() {
        control.catchUp();
        long[] sent = control.heartbeats().values().stream()
                .filter(beat -> control.ring().contains(beat.node()))
                .mapToLong(Heartbeat::sentAt)
                .sorted()
                .toArray();
        long own = System.currentTimeMillis();
        long nodes = sent.length == 0 ? 0 : sent[(sent.length - 1) / 2];
        return nodes > own ? nodes + 2 * Heartbeat.PERIOD.toMillis() : own;
    }

    /** The answers are as of the last call. */
    public WatermarkReader catchUp(Collection<TableName> tables) {
        watermarks.catchUp(tables.stream().map(this::rowTopic).toList());
        return watermarks;
    }

    public String rowTopic(TableName table) {
        return pipeline.topics().names().rows(table);
    }

    /** Whether Kafka has the nodes' changes, and word of every table that they capture. */
    public Optional<String> inSources(long time) {
        if (control.caughtUpTo() >= time) {
            return Optional.empty();
        }
        long now = System.currentTimeMillis();
        if (time > now + SILENCE_MILLIS) {
            return Optional.of("That time is " + Units.time(time - now) + " from now.");
        }
        // Those that are furthest behind come first, since a healthy agent is a moment behind too.
        List<UUID> behind = control.behind(time).stream()
                .sorted(Comparator.comparingLong(this::caughtUpTo))
                .toList();
        List<UUID> stuck = behind.stream()
                .filter(node -> caughtUpTo(node) < now - SILENCE_MILLIS)
                .toList();
        return Optional.of(
                behind.isEmpty()
                        ? "No agent has sent a heartbeat."
                        : (stuck.isEmpty() ? behind : stuck)
                                .stream().limit(3).map(node -> agent(node, now)).collect(joining(" ")));
    }

    private long caughtUpTo(UUID node) {
        return Optional.ofNullable(control.heartbeats().get(node))
                .map(Heartbeat::caughtUpTo)
                .orElse(0L);
    }

    private String agent(UUID node, long now) {
        Heartbeat beat = control.heartbeats().get(node);
        if (beat == null) {
            return "Node " + node + " has no agent.";
        }
        String agent = beat.facts() == null ? "The source task " + node : "The agent of " + label(node);
        if (now - beat.sentAt() > SILENCE_MILLIS) {
            return agent + " has sent no heartbeat for " + Units.time(now - beat.sentAt()) + ".";
        }
        return beat.caughtUpTo() == 0
                ? agent + " has not caught up since its start."
                : agent + " is " + Units.time(Math.max(0, now - beat.caughtUpTo())) + " behind.";
    }

    private String label(UUID node) {
        return "node " + node
                + Optional.ofNullable(control.heartbeats().get(node))
                        .map(Heartbeat::facts)
                        .map(facts -> " at " + facts.address())
                        .orElse("");
    }

    public Optional<String> inRowTopic(TableName table, long time) {
        long reached = watermarks.time(rowTopic(table));
        if (reached >= Math.max(1, time)) {
            return Optional.empty();
        }
        return control.stop(table)
                .map(stop -> table + " is not captured. " + stop.detail())
                .or(() -> inSources(time))
                .or(() -> snapshot(table))
                .or(() -> Optional.of(reconciler(table, reached)));
    }

    private Optional<String> snapshot(TableName table) {
        long generation = control.generation(table);
        return control.ring().stream()
                .flatMap(node -> Stream.of(control.snapshot(table, node, generation)
                                .orElse(SnapshotStatus.waiting(StatusReader.NOT_BEGUN)))
                        .filter(snapshot -> !snapshot.isDone())
                        .map(snapshot -> "The snapshot of " + table + " on " + label(node) + " is not complete: "
                                + snapshot.describe() + "."))
                .findFirst();
    }

    private String reconciler(TableName table, long reached) {
        if (ConsumerGroups.assigned(pipeline.groups().describe(names.reconciler()))
                .findAny()
                .isEmpty()) {
            return "No reconciler is running.";
        }
        if (control.unfinishedTasks(table, pipeline.topics().partitions()) > 0) {
            return "The reconciler is still applying the snapshot of " + table + ".";
        }
        return reached == 0
                ? "The reconciler has published no watermark of " + table + ". If this lasts, see its /health."
                : "The reconciler is " + Units.time(Math.max(0, System.currentTimeMillis() - reached)) + " behind with "
                        + table + ".";
    }

    /**
     * Of a table whose row topic is complete.
     *
     * @param offsets what the sink's group has committed
     */
    public Optional<String> inSink(String sink, ConsumerGroups.Offsets offsets, TableName table, long time) {
        String topic = rowTopic(table);
        SinkNote note = offsets.note(topic);
        Map<TopicPartition, Long> goal = watermarks.offsetsAt(topic, time).orElseThrow();
        if (note.replaying().isEmpty() && pipeline.hasRead(offsets, goal)) {
            return Optional.empty();
        }
        String backlog = "The sink " + sink + " has about " + Units.count(offsets.distanceTo(goal), "event") + " of "
                + table + " to go." + pace(offsets);
        return blocked(sink, note, table)
                .or(() -> Optional.of(
                        note.replaying().isEmpty()
                                ? backlog
                                : "The sink " + sink + " is replaying " + table + ": " + note.replaying()));
    }

    /** Of a sink that has the events: whether it holds all their rows, and has stored the watermark if it stores any. */
    Optional<String> inTarget(String sink, ConsumerGroups.Offsets offsets, TableName table, long time) {
        SinkNote note = offsets.note(rowTopic(table));
        if (note.setAside() > 0) {
            return Optional.of("The sink " + sink + " has set aside " + Units.count(note.setAside(), "row") + " of "
                    + table + ": " + note.setAsideReason());
        }
        boolean isStored = note.watermark() == SinkNote.UNTOLD || note.watermark() >= Math.max(1, time);
        return blocked(sink, note, table)
                .or(() -> isStored
                        ? Optional.empty()
                        : Optional.of("The sink " + sink + " has yet to store the watermark of " + table + "."
                                + pace(offsets)));
    }

    private static String pace(ConsumerGroups.Offsets offsets) {
        long millis = offsets.commitInterval().toMillis();
        return millis == 0 ? "" : " It commits every " + Units.time(millis) + ".";
    }

    private static Optional<String> blocked(String sink, SinkNote note, TableName table) {
        return note.blocked().isEmpty()
                ? Optional.empty()
                : Optional.of("The sink " + sink + " cannot write " + table + ": " + note.blocked());
    }

    @Override
    public void close() {
        watermarks.close();
    }
}
