package io.tailrace.reconciler.output;

import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Takes one task's records, in the transaction of its store. */
public interface TaskOutput {
    void send(ProducerRecord<byte[], byte[]> record);

    /**
     * Waits until Kafka has what was sent to these partitions. Returns an offset after the task's last record for each that this
     * life of the task has written to, and maybe for others.
     */
    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions);
}
