package io.tailrace.reconciler.output;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.output.RefillProgress.Filling;
import io.tailrace.reconciler.output.RefillProgress.Stage;
import io.tailrace.reconciler.process.Environment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills a row topic again when it is not the one that this task wrote to.
 *
 * <p>Sinks remove the rows that a row topic lacks, so a new one is {@linkplain Topics#FILLING marked}. Each task reports when
 * its share is there, in the transaction of its last events or a later one, and the first task then clears the mark.
 */
public final class RowTopicRefiller {
    private static final Logger LOG = LoggerFactory.getLogger(RowTopicRefiller.class);

    /** Requests about many tables must not outlast the transaction. Those left over come at the next check. */
    private static final long CHECK_MILLIS = 1_000;

    private final Environment environment;
    private final Topics topics;
    private final TaskState task;
    private final int partition;
    private final RefillProgress fillings;
    private final BlockedTopics troubles;
    private final ToLongFunction<TableName> nextOffset;
    private final Consumer<ControlRecord> send;
    private final Map<TableName, ControlRecord.Filled> reported = new HashMap<>();

    public RowTopicRefiller(
            Environment environment,
            TaskState task,
            int partition,
            ToLongFunction<TableName> nextOffset,
            Consumer<ControlRecord> send) {
        this.environment = environment;
        this.topics = environment.topics();
        this.task = task;
        this.partition = partition;
        this.fillings = new RefillProgress(task.store(), environment.partitions());
        this.troubles = new BlockedTopics(environment);
        this.nextOffset = nextOffset;
        this.send = send;
    }

    /** For a table that is new to this task, before its first event. */
    public void begin(TableName table) {
        fillings.put(table, presentId(table).orElse(Uuid.ZERO_UUID), Stage.FILLING);
    }

    public void take(ControlRecord.Filled report) {
        fillings.report(report.table(), report.task(), report.topicId());
    }

    public void forget(TableName table) {
        fillings.forget(table);
        reported.remove(table);
    }

    /** Returns the topics that Kafka refuses, with the reasons. It asks Kafka nothing while all is well. */
    public Map<String, String> check() {
        BooleanSupplier timeIsUp = task.clocks().after(CHECK_MILLIS);
        for (TableName name : task.tables().names()) {
            if (!timeIsUp.getAsBoolean()) {
                troubles.check(name, () -> check(task.tables().shown(name).definition()));
            }
        }
        return troubles.take();
    }

    private void check(TableDefinition table) {
        TableName name = table.name();
        TopicState seen = topics.watch().view().get(topics.names().rows(name));
        Filling known = fillings.get(name);
        if (seen == null) {
            if (!task.isStopped(name)
                    && !Generation.isDropped(task.tables().shown(name).generation())) {
                ensure(table);
            }
        } else if (known != null && known.topic().equals(seen.id())) {
            advance(table, known);
        } else {
            ensure(table);
            presentId(name).ifPresent(id -> adopt(name, id));
        }
    }

    private void adopt(TableName table, Uuid id) {
        Filling known = fillings.get(table);
        String topic = topics.names().rows(table);
        if (known == null && !topics.isFilling(topic)) {
            // State from a release that kept no topic ids.
            fillings.put(table, id, Stage.WHOLE);
        } else if (known != null && known.topic().equals(Uuid.ZERO_UUID)) {
            fillings.put(table, id, Stage.FILLING);
        } else if (known == null || !known.topic().equals(id)) {
            LOG.warn("Topic {} is a new one. Filling it with the rows of partition {}", topic, partition);
            if (!topics.isFilling(topic)) {
                topics.setDeleteRetention(topic, Topics.FILLING);
            }
            task.emitAgain(table);
            fillings.put(table, id, Stage.FILLING);
        }
    }

    private void advance(TableDefinition table, Filling known) {
        TableName name = table.name();
        var report = new ControlRecord.Filled(
                name, known.topic().toString(), 0, task.tables().shown(name).generation(), partition);
        if (!report.equals(reported.get(name)) && areAllEmitted(name)) {
            send.accept(report);
            reported.put(name, report);
            if (known.stage() == Stage.FILLING) {
                fillings.put(name, known.topic(), partition == 0 ? Stage.REPORTED : Stage.WHOLE);
            }
        } else if (known.stage() == Stage.REPORTED && fillings.haveAllReported(name, known.topic())) {
            String topic = topics.names().rows(name);
            if (topics.isFilling(topic)) {
                topics.setDeleteRetention(
                        topic, environment.deleteRetention(table).toMillis());
            }
            fillings.put(name, known.topic(), Stage.WHOLE);
        }
    }

    /** Whether every row that the source has given this task, or still owes it, has been emitted. */
    private boolean areAllEmitted(TableName table) {
        long generation = task.tables().shown(table).generation();
        return task.tables().generations(table).size() == 1
                && !task.isEmittingAgain(table)
                && (Generation.isDropped(generation)
                        || task.snapshots().isComplete(table, generation, nextOffset.applyAsLong(table)));
    }

    private void ensure(TableDefinition table) {
        topics.ensureRowTopic(table.name(), environment.deleteRetention(table));
    }

    private Optional<Uuid> presentId(TableName table) {
        return topics.admin()
                .describe(topics.names().rows(table))
                .filter(state -> !state.isHidden())
                .map(TopicState::id);
    }
}
