package io.tailrace.verifier.compare;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.verifier.sinks.SinkEvents;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;

/** Follows a row topic from now on, and tells suspects of their events. */
final class RowTopicWatch implements AutoCloseable {
    private final TopicLogReader reader;
    private final Map<ByteString, SuspectRow> suspects;
    private final RowReader events;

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

    private void take(ConsumerRecord<byte[], byte[]> record) {
        SuspectRow suspect = record.key() == null ? null : suspects.get(SinkEvents.idOfRecord(record.key()));
        if (suspect == null) {
            return;
        }
        if (record.value() == null) {
            suspect.seenRepeated(null);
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
        if (event.cause().equals(Cause.REPAIR.label())) {
            suspect.seenRepeated(row);
        } else {
            suspect.seenInEvent(row);
        }
    }

    @Override
    public void close() {
        reader.close();
    }
}
