package io.tailrace.reconciler.resync;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicOffsets;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;

/** One task's partition of the change topics. It tells {@link InputGaps} of each topic as the watch finds it. */
public final class TaskInputs implements TableTimeTracker.Input {
    final InputGaps gaps;

    private final Environment environment;
    private final TaskState task;

    private Map<String, TopicState> opened = Map.of();

    TaskInputs(Environment environment, TaskState task) {
        this.environment = environment;
        this.task = task;
        this.gaps = new InputGaps(task.store());
    }

    @Override
    public Map<TableName, CompletableFuture<Long>> ends(List<TableName> tables) {
        return environment.topics().offsets().endsOfChangesLater(tables, task.partition());
    }

    /** -1 while changes are skipped or lost, or their topic has not been found, since what has been read then proves no snapshot complete. */
    @Override
    public long next(TableName table) {
        String topic = environment.names().changes(table);
        return task.denials().holdsBack(table) || !gaps.isOpen(topic) ? -1 : gaps.next(topic);
    }

    /** The consumer subscribes to no topic before the watch has it, and a topic's loss ends this task. */
    @SuppressWarnings("ReferenceEquality")
    void open() {
        Map<String, TopicState> view = environment.topics().watch().view();
        if (view == opened) {
            return;
        }
        opened = view;
        int partition = task.partition();
        TopicOffsets offsets = environment.topics().offsets();
        List<String> fresh = offsets.readableChanges(view, partition).stream()
                .filter(topic -> !gaps.isOpen(topic))
                .toList();
        if (!fresh.isEmpty()) {
            Map<TopicPartition, Long> committed =
                    offsets.committed(environment.names().reconciler());
            offsets.beginningsOfChanges(partition).forEach((topic, beginning) -> {
                if (fresh.contains(topic)) {
                    Long position = committed.get(new TopicPartition(topic, partition));
                    gaps.open(topic, requireNonNull(view.get(topic)).id(), beginning, position);
                }
            });
        }
    }
}
