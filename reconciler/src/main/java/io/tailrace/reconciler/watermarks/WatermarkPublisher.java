package io.tailrace.reconciler.watermarks;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.watermarks.Watermark;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.output.RowTopicRefiller;
import io.tailrace.reconciler.output.TaskOutput;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one task's watermarks, each in the transaction of the last events that it covers or in a later one.
 *
 * <p>Idle tables share one record, the tick of a clock. Its rule: <b>before a tick, every table that follows the clock has reached
 * that time with no new event, or leaves the clock.</b> Each life of the task has a clock of its own, since it does not know
 * which tables followed the last one.
 */
public final class WatermarkPublisher {
    /** The answers about the tables of one round do not all come at once. */
    private static final Duration PATIENCE = Duration.ofMillis(250);

    private final Environment environment;
    private final TaskState task;
    private final TableTimeTracker times;
    private final TableTimeTracker.Input input;
    private final RowTopicRefiller refiller;
    private final TaskOutput out;
    private final WatermarkSender sender;
    private final long clock = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    private final Map<TableName, TableWatermarks> tables = new LinkedHashMap<>();
    private final Set<TableName> withdrawn = new HashSet<>();
    private long tickedUntil;
    private long reachedUntil;
    private long awaitedSince;
    private int turn;

    public WatermarkPublisher(
            Environment environment,
            TaskState task,
            TableTimeTracker times,
            TableTimeTracker.Input input,
            RowTopicRefiller refiller,
            TaskOutput out) {
        this.environment = environment;
        this.task = task;
        this.times = times;
        this.input = input;
        this.refiller = refiller;
        this.out = out;
        this.sender = new WatermarkSender(environment, task.partition(), out);
    }

    public void work() {
        if (!sender.open()) {
            return;
        }
        List<TableWatermarks> advanced = new ArrayList<>();
        for (TableName name : task.tables().names()) {
            TableWatermarks table = open(name);
            if (table != null
                    && table.knowsItsEnds()
                    && table.emission.advance(times.mergedUntil(name), input.next(name))) {
                advanced.add(table);
            }
        }
        askForEnds();
        if (!advanced.isEmpty()) {
            publish(advanced);
        }
        if (reachedUntil > tickedUntil) {
            maybeTick();
        }
    }

    /** Null if the table is not captured, or its row topic is not the one that the task has filled. */
    private @Nullable TableWatermarks open(TableName name) {
        boolean isCaptured = !Generation.isDropped(task.tables().shown(name).generation())
                && times.waitOf(name) != TableTimeTracker.Wait.STOPPED;
        if (!isCaptured) {
            if (!withdrawn.contains(name)) {
                withdraw(name);
            }
            return null;
        }
        TopicState topic = refiller.writtenTopic(name).orElse(null);
        if (topic == null) {
            return null;
        }
        withdrawn.remove(name);
        return tables.computeIfAbsent(name, unused -> new TableWatermarks(environment, task, name, topic, sender));
    }

    private void askForEnds() {
        List<TableWatermarks> unasked = tables.values().stream()
                .filter(table -> !table.unasked().isEmpty())
                .toList();
        if (!unasked.isEmpty()) {
            var ends = environment
                    .topics()
                    .offsets()
                    .endsLater(unasked.stream()
                            .flatMap(table -> table.unasked().stream())
                            .toList());
            unasked.forEach(table -> table.asked(ends));
        }
    }

    private void publish(List<TableWatermarks> advanced) {
        Map<TopicPartition, Long> ends = out.ends(
                advanced.stream().flatMap(table -> table.partitions().stream()).toList());
        for (TableWatermarks table : advanced) {
            long time = table.emission.emittedUntil();
            table.publish(ends, time >= tickedUntil ? clock : Watermark.NO_CLOCK);
            if (reachedUntil == tickedUntil) {
                awaitedSince = task.clock().millis();
            }
            reachedUntil = Math.max(reachedUntil, time);
        }
    }

    private void maybeTick() {
        List<TableWatermarks> late = tables.values().stream()
                .filter(table -> table.followsClock() && table.emission.emittedUntil() < reachedUntil)
                .toList();
        if (!late.isEmpty()
                && !Interval.hasElapsed(PATIENCE, awaitedSince, task.clock().millis())) {
            return;
        }
        late.forEach(TableWatermarks::leaveClock);
        tickedUntil = reachedUntil;
        List<TableWatermarks> idle =
                tables.values().stream().filter(TableWatermarks::followsClock).toList();
        if (!idle.isEmpty()) {
            turn = (turn + 1) % idle.size();
            idle.get(turn).repeat();
            sender.send(Watermark.tick(task.partition(), clock, tickedUntil));
        }
    }

    /** Removes the table's watermarks from the topic, since its row topic has lost events or is not going to get any. */
    public void withdraw(TableName name) {
        if (!sender.open()) {
            return;
        }
        TableWatermarks table = tables.remove(name);
        TopicState topic =
                environment.topics().watch().view().get(environment.names().rows(name));
        if (table != null) {
            table.emission.close();
            topic = table.topic;
        }
        int partitions = topic == null || topic.isHidden() ? environment.partitions() : topic.partitions();
        TableWatermarks.keys(environment, task.partition(), name, partitions).forEach(sender::withdraw);
        withdrawn.add(name);
    }

    /** 0 until this life of the task has published one. */
    public long watermark(TableName name) {
        TableWatermarks table = tables.get(name);
        return table == null ? 0 : table.emission.emittedUntil();
    }

    /** The watermark topic and the reason, while it cannot be used. */
    public Map<String, String> blocked() {
        return sender.blocked();
    }
}
