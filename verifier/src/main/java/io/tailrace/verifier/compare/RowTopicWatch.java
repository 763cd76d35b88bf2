package io.tailrace.verifier.compare;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.verifier.sinks.SinkEvents;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;

/** Follows a row topic from now on, and tells suspects of their events. */
final class RowTopicWatch implements AutoCloseable {
    /** So many expiries in one wait, or rows of one partition changed by one write, are work that may not be finished. */
    private static final int MANY = 256;

    private static final Set<String> WHOLE_TABLE =
            Set.of(Cause.TRUNCATE.label(), Cause.SCHEMA.label(), Cause.SNAPSHOT.label());

    /** The latest events of a partition that have one timestamp. */
    private record Run(long timestamp, int length) {}

    private final TopicLogReader reader;
    private final Map<ByteString, SuspectRow> suspects;
    private final RowReader events;
    private final Map<PartitionKey, Run> runs = new HashMap<>();
    private final Set<PartitionKey> swept = new HashSet<>();

    private boolean isTableSwept;
    private int expiries;

    /** @param suspects a live view, by {@link SinkEvents#idOf} */
    RowTopicWatch(PipelineClient pipeline, String topic, Map<ByteString, SuspectRow> suspects) {
        Map<Integer, Long> starts = new HashMap<>();
        pipeline.ends(topic).forEach((where, end) -> starts.put(where.partition(), end));
        this.reader = new TopicLogReader(pipeline.settings(), topic, starts);
        this.suspects = suspects;
        this.events = new RowReader(pipeline.settings().registry());
    }

    /** Reads on to the present, and so past every event that a sink has shown. */
    void catchUp() {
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
        RowImage row = event.deleted() ? null : event.row();
        if (!event.cause().equals(Cause.REPAIR.label())) {
            noteWork(event);
            if (suspect != null) {
                suspect.seenInEvent(row);
            }
        } else if (suspect != null) {
            suspect.seenRepeated(row);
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
        reader.close();
    }
}
