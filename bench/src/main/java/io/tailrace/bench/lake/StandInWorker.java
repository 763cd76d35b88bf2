package io.tailrace.bench.lake;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** Drives one task as a Connect worker does: commit, seek, poll, put. It retries nothing, since nothing should fail. For one thread. */
final class StandInWorker implements AutoCloseable {
    /** The sinks' default. */
    private static final int POLL_RECORDS = 2000;

    private final Map<TopicPartition, OffsetAndMetadata> handedOver = new HashMap<>();
    private final List<TopicPartition> turns = new ArrayList<>(StandInTopic.PARTITIONS);
    private final SinkTask task;
    private final StandInTopic topic;
    private final StandInContext context;

    StandInWorker(SinkTask task, Map<String, String> settings, StandInTopic topic) {
        this.task = task;
        this.topic = topic;
        this.context = new StandInContext(topic, settings);
        turns.forEach(partition -> handedOver.put(partition, new OffsetAndMetadata(0)));
        task.initialize(context);
        task.start(settings);
        task.open(StandInTopic.PARTITIONS);
    }

    void turn() throws InterruptedException {
        if (context.isCommitRequested) {
            context.isCommitRequested = false;
            task.preCommit(new HashMap<>(handedOver))
                    .forEach((partition, offset) -> context.notes.put(partition, offset.metadata()));
        }
        context.positions.putAll(context.seeks);
        context.seeks.forEach((partition, offset) -> handedOver.put(partition, new OffsetAndMetadata(offset)));
        context.seeks.clear();
        List<SinkRecord> batch = poll();
        if (batch.isEmpty()) {
            Thread.sleep(context.timeoutMillis);
        }
        task.put(batch);
        for (SinkRecord record : batch) {
            handedOver.put(
                    StandInTopic.PARTITIONS.get(record.kafkaPartition()),
                    new OffsetAndMetadata(record.kafkaOffset() + 1));
        }
        if (!batch.isEmpty() && batch.size() < POLL_RECORDS) {
            // The reconciler commits its events ten times a second.
            Thread.sleep(100);
        }
    }

    private List<SinkRecord> poll() {
        List<SinkRecord> batch = new ArrayList<>();
        Collections.rotate(turns, 1);
        for (TopicPartition partition : turns) {
            if (!context.paused().contains(partition)) {
                context.positions.computeIfPresent(
                        partition, (unused, position) -> topic.read(partition, position, batch, POLL_RECORDS));
            }
        }
        return batch;
    }

    @Override
    public void close() {
        task.close(StandInTopic.PARTITIONS);
        task.stop();
    }
}
