package io.tailrace.admin.status;

import io.tailrace.admin.status.Status.Backlog;
import io.tailrace.admin.status.TopicConsumers.Reader;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.topics.SinkNote;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;

/** Tells whether what the sources have published of a table so far has come through the reconciler and into the sinks. */
public final class DeliveryCheck {
    /** A stage that keeps up passes a given offset well within this, however busy the table. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Duration PAUSE = Duration.ofMillis(200);

    private final KafkaView kafka;
    private final ConsumerLag backlogs;
    private final PrintWriter out;

    private DeliveryCheck(KafkaView kafka, ConsumerLag backlogs, PrintWriter out) {
        this.kafka = kafka;
        this.backlogs = backlogs;
        this.out = out;
    }

    /** Prints a line for each stage, and returns whether all of them have it. */
    public static boolean report(PipelineSettings settings, TableName table, PrintWriter out) {
        try (KafkaView kafka = new KafkaView(settings);
                ConsumerLag backlogs = new ConsumerLag(settings, kafka, InstantSource.system())) {
            DeliveryCheck arrival = new DeliveryCheck(kafka, backlogs, out);
            String changes = kafka.names().changes(table.keyspace(), table.table());
            String rows = kafka.names().rows(table.keyspace(), table.table());
            String reconciler = kafka.names().reconciler();
            if (!arrival.has(
                    "The reconciler", reconciler, changes, kafka.names().control())) {
                return false;
            }
            boolean haveAll = true;
            for (Reader sink : TopicConsumers.sinks(settings, kafka, List.of(rows), out::println)) {
                if (sink.topics().contains(rows) && sink.state() != Status.State.GONE) {
                    haveAll &= arrival.has("Sink " + sink.name(), sink.group(), rows);
                }
            }
            return haveAll;
        }
    }

    private boolean has(String stage, String group, String... topics) {
        Map<TopicPartition, Long> ends = kafka.ends(List.of(topics));
        String topic = topics[0];
        long start = System.nanoTime();
        String lack = lack(group, topic, ends);
        while (!lack.isEmpty() && System.nanoTime() - start < PATIENCE.toNanos()) {
            LockSupport.parkNanos(PAUSE.toNanos());
            lack = lack(group, topic, ends);
        }
        out.println(stage + ": " + (lack.isEmpty() ? "done" : lack));
        return lack.isEmpty();
    }

    private String lack(String group, String topic, Map<TopicPartition, Long> ends) {
        long events = backlogs.upTo(group, ends).values().stream()
                .mapToLong(Backlog::events)
                .sum();
        SinkNote note = kafka.notes(group).getOrDefault(topic, SinkNote.NONE);
        if (events > 0) {
            return "about " + events + " events to go. " + note.blocked();
        }
        if (note.setAside() > 0) {
            return note.setAside() + " set aside. " + note.setAsideReason();
        }
        return note.replaying().isEmpty() ? "" : "replaying. " + note.replaying();
    }
}
