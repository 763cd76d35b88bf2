package io.tailrace.scylla.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.pipeline.topics.TopicNames;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** <b>Acknowledged first.</b> */
class ConnectOutboxTest {
    private static final RecordMetadata STORED = new RecordMetadata(new TopicPartition("t", 0), 0, 0, 0, 0, 0);

    private final ConnectOutbox outbox = new ConnectOutbox();

    private SourceRecord sendThenStore(int offset) {
        outbox.send(new ProducerRecord<>("t", offset, new byte[0], new byte[0]));
        outbox.afterAcknowledged(() -> outbox.store(new TopicNames("p"), Map.of(), Map.of("at", offset)));
        List<SourceRecord> records = outbox.drain();
        assertThat(records)
                .singleElement()
                .extracting(SourceRecord::sourceOffset)
                .isNull();
        return records.get(0);
    }

    @Test
    void anOffsetWaitsForEveryEarlierRecord() {
        SourceRecord first = sendThenStore(1);
        outbox.acknowledge(sendThenStore(2), STORED);
        assertThat(outbox.drain()).isEmpty();

        outbox.acknowledge(first, STORED);
        assertThat(outbox.drain().stream().map(record -> String.valueOf(record.sourceOffset())))
                .containsExactly("{at=1}", "{at=2}");
    }

    @Test
    void aDroppedRecordFailsTheTask() {
        outbox.acknowledge(sendThenStore(1), null);

        assertThatThrownBy(outbox::drain).hasMessageContaining("Remove transforms and errors.tolerance");
    }
}
