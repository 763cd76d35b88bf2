package io.tailrace.reconciler.streams;

import io.tailrace.reconciler.output.TaskOutput;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * A task's way out through Streams. Streams tells a processor nothing of offsets, so they come from the producer that the calling
 * thread sends with.
 */
record StreamsOutput(ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context, InstantSource clock)
        implements TaskOutput {
    @Override
    public void send(ProducerRecord<byte[], byte[]> out) {
        long timestamp = out.timestamp() != null ? out.timestamp() : clock.millis();
        context.forward(new Record<>(out.key(), out, timestamp, out.headers()));
    }

    @Override
    public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return AbortableProducer.endsOfThisThread(partitions);
    }
}
