package io.tailrace.reconciler.resync;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.topics.TopicOffsets;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.reconciler.process.Environment;
import java.util.List;
import java.util.Map;

/** Tells one task's {@link InputGaps} of each change topic, as the watch finds it. */
final class TaskInputs {
    private final Environment environment;
    private final int partition;
    private final InputGaps gaps;
    private Map<String, TopicState> opened = Map.of();

    TaskInputs(Environment environment, int partition, InputGaps gaps) {
        this.environment = environment;
        this.partition = partition;
        this.gaps = gaps;
    }

    /** The consumer subscribes to no topic before the watch has it, and a topic's loss ends this task. */
    @SuppressWarnings("ReferenceEquality")
    void open() {
        Map<String, TopicState> view = environment.topics().watch().view();
        if (view == opened) {
            return;
        }
        opened = view;
        List<String> fresh = view.entrySet().stream()
                .filter(topic -> topic.getValue().mayRead() && topic.getValue().partitions() > partition)
                .map(Map.Entry::getKey)
                .filter(topic -> !gaps.isOpen(topic) && environment.names().isChanges(topic))
                .toList();
        if (!fresh.isEmpty()) {
            TopicOffsets offsets = environment.topics().offsets();
            Map<String, Long> committed = offsets.committed(environment.names().reconciler(), partition);
            offsets.beginningsOfChanges(partition).forEach((topic, beginning) -> {
                if (fresh.contains(topic)) {
                    gaps.open(topic, requireNonNull(view.get(topic)).id(), beginning, committed.get(topic));
                }
            });
        }
    }
}
