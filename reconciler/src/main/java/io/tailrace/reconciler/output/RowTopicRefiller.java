package io.tailrace.reconciler.output;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.TableValues;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.SetupException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refills a row topic that has lost what this task wrote to it: it is another topic, or records were deleted from it.
 * Compaction moves no log start offset, and any other deletion does.
 *
 * <p>Sinks remove the rows that a row topic lacks, so such a topic is {@linkplain FillingMark marked}, as a new one is. Each task
 * reports when its share is there, in the transaction of its last events or a later one, and the first task then clears the
 * mark. The same report tells commands that a resync is complete.
 */
public final class RowTopicRefiller {
    private static final Logger LOG = LoggerFactory.getLogger(RowTopicRefiller.class);

    /** Requests about many tables must not outlast the transaction. Those left over come at the next check. */
    private static final Duration TIME_BOX = Duration.ofSeconds(1);

    private static final Duration RETRY = Duration.ofSeconds(5);

    private record Refused(String reason, long at) {}

    private final Environment environment;
    private final Topics topics;
    private final TaskState task;

    private final TableTimeTracker.Input input;
    private final Consumer<ControlRecord> send;
    private final TableValues<WrittenTopic> written;
    private final Map<TableName, ControlRecord.Filled> reported = new HashMap<>();
    private final Map<String, Refused> refused = new HashMap<>();

    public RowTopicRefiller(
            Environment environment, TaskState task, TableTimeTracker.Input input, Consumer<ControlRecord> send) {
        this.environment = environment;
        this.topics = environment.topics();
        this.task = task;

        this.input = input;
        this.send = send;
        this.written = new TableValues<>(
                task.store(), StoreKeys.ROW_TOPICS, WrittenTopic.UNKNOWN, WrittenTopic::read, WrittenTopic::toBytes);
    }

    /** For a table that is new to this task, before its first event. */
    public void begin(TableName table) {
        written.put(table, present(table).orElse(WrittenTopic.NONE));
    }

    public void take(ControlRecord.Filled report) {
        ByteString edition = ByteString.utf8(report.edition());
        task.store().put(reportKey(report.table(), report.task()), edition.array());
    }

    public void forget(TableName table) {
        written.remove(table);
        reported.remove(table);
        reportKeys(table).filter(key -> task.store().get(key) != null).forEach(task.store()::delete);
    }

    /** The table's row topic, unless it has lost events that the task is yet to emit again. */
    public Optional<TopicState> writtenTopic(TableName table) {
        String topic = topics.names().rows(table);
        WrittenTopic known = written.get(table);
        return Optional.ofNullable(topics.watch().view().get(topic))
                .filter(seen -> !seen.isHidden()
                        && known.is(seen.id(), topics.watch().logStart(topic).orElse(known.logStart())));
    }

    /** Returns the topics of its tables that Kafka refuses, with the reasons. It asks Kafka nothing while all is well. */
    public Map<String, String> check() {
        BooleanSupplier timeIsUp = task.clock().after(TIME_BOX);
        Map<String, String> blocked = new HashMap<>();
        for (TableName name : task.tables().names()) {
            if (timeIsUp.getAsBoolean()) {
                break;
            }
            String changes = topics.names().changes(name);
            String rows = topics.names().rows(name);
            denial(changes, "read", TopicState::mayRead).ifPresent(reason -> blocked.put(changes, reason));
            denial(rows, "read and write", state -> state.mayRead() && state.mayWrite())
                    .or(() -> checkUnlessRefused(task.tables().shown(name), rows))
                    .ifPresent(reason -> blocked.put(rows, reason));
        }
        return blocked;
    }

    private Optional<String> denial(String topic, String action, Predicate<TopicState> isAllowed) {
        TopicState state = topics.watch().view().get(topic);
        if (state == null) {
            topics.watch().askFor(topic);
        }
        return state == null || isAllowed.test(state)
                ? Optional.empty()
                : Optional.of("Kafka does not let the reconciler " + action + " " + topic
                        + ", so that table waits. Grant that permission.");
    }

    private Optional<String> checkUnlessRefused(StoredTable table, String topic) {
        long now = task.clock().millis();
        Refused last = refused.get(topic);
        if (last == null || Interval.hasElapsed(RETRY, last.at(), now)) {
            try {
                check(table, topic);
                refused.remove(topic);
            } catch (SetupException e) {
                refused.put(topic, new Refused(String.valueOf(e.getMessage()), now));
            }
        }
        return Optional.ofNullable(refused.get(topic)).map(Refused::reason);
    }

    private void check(StoredTable table, String topic) {
        TableName name = table.name();
        TopicState seen = topics.watch().view().get(topic);
        WrittenTopic known = written.get(name);
        if (seen == null && (task.isStopped(name) || Generation.isDropped(table.generation()))) {
            return;
        }
        if (seen != null && known.is(seen.id(), topics.watch().logStart(topic).orElse(known.logStart()))) {
            advance(table, topic, known);
        } else {
            // The watch may be a moment behind, so Kafka is asked.
            environment.ensureRowTopic(table.definition());
            present(name).ifPresent(present -> adopt(name, topic, known, present));
        }
    }

    private void adopt(TableName table, String topic, WrittenTopic known, WrittenTopic present) {
        if (known.equals(WrittenTopic.NONE) || (known.equals(WrittenTopic.UNKNOWN) && !topics.isFilling(topic))) {
            // The events so far went to this topic.
            written.put(table, new WrittenTopic(present.id(), 0, known.isWhole()));
        } else if (!known.is(present.id(), present.logStart())) {
            String loss = known.id().equals(present.id()) ? "has lost records" : "is a new one";
            LOG.warn("Topic {} {}. Filling it with the rows of partition {}", topic, loss, task.partition());
            if (!topics.isFilling(topic)) {
                topics.markFilling(topic);
            }
            task.emitAgain(table);
            written.put(table, present);
        }
    }

    private void advance(StoredTable table, String topic, WrittenTopic known) {
        TableName name = table.name();
        String id = known.id().toString();
        var report = new ControlRecord.Filled(name, id, known.logStart(), table.generation(), task.partition());
        if (!report.equals(reported.get(name)) && areAllEmitted(name, table.generation())) {
            send.accept(report);
            reported.put(name, report);
        }
        ByteBuffer edition = ByteString.utf8(report.edition()).buffer();
        boolean isToClear = task.partition() == 0 && !known.isWhole();
        if (isToClear && reportKeys(name).map(task.store()::get).allMatch(edition::equals)) {
            if (topics.isFilling(topic)) {
                topics.markFilled(topic, environment.deleteRetention(table.definition()));
            }
            written.put(name, new WrittenTopic(known.id(), known.logStart(), true));
        }
    }

    /** Whether every row that the source has given this task, or still owes it, has been emitted, and every other deleted. */
    private boolean areAllEmitted(TableName table, long generation) {
        return task.tables().generations(table).size() == 1
                && !task.isEmittingAgain(table)
                && (Generation.isDropped(generation)
                        || task.snapshots().isComplete(table, generation, input.next(table)));
    }

    private Optional<WrittenTopic> present(TableName table) {
        String topic = topics.names().rows(table);
        return topics.admin()
                .describe(topic)
                .filter(state -> !state.isHidden())
                .map(state ->
                        new WrittenTopic(state.id(), topics.offsets().logStart(topic, state.partitions()), false));
    }

    private Stream<ByteString> reportKeys(TableName table) {
        return IntStream.range(0, topics.partitions()).mapToObj(number -> reportKey(table, number));
    }

    private static ByteString reportKey(TableName table, int task) {
        return StoreKeys.about(StoreKeys.about(StoreKeys.FILLED, table), task);
    }
}
