package io.tailrace.admin.snapshot;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.TopicConsumers;
import io.tailrace.admin.status.TopicConsumers.Reader;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;

/** Tells whether what the sources have published of a table so far has come through the reconciler and into the sinks. */
public final class DeliveryCheck {
    /** A stage that keeps up passes a given offset well within this, however busy the table. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static final String DONE = "done";

    private DeliveryCheck() {}

    /** Reports a line for each stage, and returns whether all of them have it. */
    public static boolean run(PipelineClient pipeline, TableName table, Consumer<String> report) {
        try (KafkaView kafka = new KafkaView(pipeline.settings())) {
            TopicNames names = kafka.names();
            String reconciler = await(
                    pipeline,
                    names.reconciler(),
                    kafka.ends(Set.of(names.changes(table), names.control())::contains),
                    names.changes(table));
            LongSupplier unfinished = () -> pipeline.control().unfinishedTasks(table, kafka.partitions());
            if (reconciler.equals(DONE) && !pipeline.await(TIMEOUT, () -> unfinished.getAsLong() == 0)) {
                reconciler = "still applying the snapshot in " + unfinished.getAsLong() + " of " + kafka.partitions()
                        + " partitions";
            }
            String rows = names.rows(table);
            if (reconciler.equals(DONE) && !pipeline.await(TIMEOUT, () -> !kafka.isFilling(rows))) {
                reconciler = "still filling the topic " + rows;
            }
            report.accept("The reconciler: " + reconciler);
            if (!reconciler.equals(DONE)) {
                return false;
            }
            boolean allHaveIt = true;
            for (Reader sink : new TopicConsumers(kafka).sinks(List.of(rows), report)) {
                if (sink.topics().contains(rows) && sink.state() != Status.State.GONE) {
                    String state = await(pipeline, sink.group(), pipeline.ends(rows), rows);
                    report.accept("Sink " + sink.name() + ": " + state);
                    allHaveIt &= state.equals(DONE);
                }
            }
            return allHaveIt;
        }
    }

    private static String await(PipelineClient pipeline, String group, Map<TopicPartition, Long> ends, String topic) {
        Duration timeout = TIMEOUT.plus(pipeline.groups().offsets(group).allowance());
        boolean hasRead = pipeline.await(timeout, () -> pipeline.hasRead(group, ends));
        ConsumerGroups.Offsets offsets = pipeline.groups().offsets(group);
        SinkNote note = offsets.note(topic);
        if (!hasRead) {
            return "about " + offsets.distanceTo(ends) + " events to go. " + note.blocked();
        }
        if (!note.blocked().isEmpty()) {
            return "blocked. " + note.blocked();
        }
        if (note.setAside() > 0) {
            return note.setAside() + " set aside. " + note.setAsideReason();
        }
        return note.replaying().isEmpty() ? DONE : "replaying. " + note.replaying();
    }
}
