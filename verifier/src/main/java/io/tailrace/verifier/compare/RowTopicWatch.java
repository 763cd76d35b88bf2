package io.tailrace.verifier.compare;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.verifier.sinks.SinkEvents;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Follows a row topic from now on, and tells suspects of their events. */
final class RowTopicWatch implements AutoCloseable {
    /** So many expiries in one wait, or rows of one partition changed by one write, are work that may not be finished. */
    private static final int MANY = 256;

    private static final Set<String> WHOLE_TABLE =
            Set.of(Cause.TRUNCATE.label(), Cause.SCHEMA.label(), Cause.SNAPSHOT.label());

    /** The latest events of a partition that have one timestamp. */
    private record Run(long timestamp, int length) {}

    private final PipelineSettings settings;
    private final String topic;
    private final Map<Integer, Long> starts = new HashMap<>();
    private final Map<ByteString, SuspectRow> suspects;
    private final RowReader events;
    private final Map<PartitionKey, Run> runs = new HashMap<>();
    private final Set<PartitionKey> swept = new HashSet<>();
    private @Nullable TopicLogReader reader;
    private boolean isTableSwept;
    private int expiries;

    /** @param suspects a live view, by {@link SinkEvents#idOf} */
    RowTopicWatch(
            PipelineSettings settings,
            String topic,
            Map<TopicPartition, Long> ends,
            Map<ByteString, SuspectRow> suspects) {
        this.settings = settings;
        this.topic = topic;
        ends.forEach((where, end) -> starts.put(where.partition(), end));
        this.suspects = suspects;
        this.events = new RowReader(settings.registry());
    }

    /** Reads on to the present, and so past every event that a sink has shown. */
    void catchUp() {
        if (reader == null) {
            reader = new TopicLogReader(settings, topic, starts);
        }
        reader.readToEnd(this::take);
    }

    /** Starts the time that {@link #isAtWorkOn} is about. */
    void forgetWork() {
        isTableSwept = false;
        expiries = 0;
        swept.clear();
        runs.clear();
        suspects.values().forEach(suspect -> runs.put(suspect.key().key(), new Run(0, 0)));
    }

    /** The reconciler does large jobs in the background, after it has committed the change that began them. */
    boolean isAtWorkOn(RowImage row) {
        return isTableSwept || expiries >= MANY || swept.contains(row.key());
    }

    private void take(ConsumerRecord<byte[], byte[]> record) {
        SuspectRow suspect = record.key() == null ? null : suspects.get(SinkEvents.idOfRecord(record.key()));
        if (record.value() == null) {
            if (suspect != null) {
                suspect.seenRepeated(null);
            }
            return;
        }
        RowReader.Read event;
        try {
            event = events.read(record.value());
        } catch (IllegalArgumentException | SerializationException | SchemaRejectedException notOurs) {
            // No sink can read it either, so it has changed none.
            return;
        }
        boolean isRepeat = event.cause().equals(Cause.REPAIR.label());
        if (suspect != null && isRepeat) {
            suspect.seenRepeated(event.deleted() ? null : event.row());
        } else if (suspect != null) {
            suspect.seenInEvent(event.deleted() ? null : event.row());
        }
        if (!isRepeat) {
            noteWork(event);
        }
    }

    private void noteWork(RowReader.Read event) {
        isTableSwept |= WHOLE_TABLE.contains(event.cause());
        expiries += event.cause().equals(Cause.TTL.label()) ? 1 : 0;
        Run run = runs.computeIfPresent(
                event.row().key(),
                (key, last) ->
                        new Run(event.timestamp(), last.timestamp() == event.timestamp() ? last.length() + 1 : 1));
        if (run != null && run.length() >= MANY) {
            swept.add(event.row().key());
        }
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
