package io.tailrace.scylla.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.pipeline.topics.TopicNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * The records on their way through Connect. Upholds <b>Acknowledged first</b>: only a checkpoint's record has an offset,
 * and it is sent once Kafka has acknowledged all that went before.
 */
public final class ConnectOutbox {
    /** No reader of the control topic heeds a tombstone, and compaction removes it. */
    private static final byte[] CHECKPOINT_KEY = "checkpoint".getBytes(UTF_8);

    private static final class Counted extends SourceRecord {
        private final AtomicInteger unacknowledged;

        Counted(
                ProducerRecord<byte[], byte[]> record,
                @Nullable Map<String, ?> partition,
                @Nullable Map<String, ?> offset,
                AtomicInteger unacknowledged) {
            super(
                    partition,
                    offset,
                    record.topic(),
                    record.partition(),
                    Schema.OPTIONAL_BYTES_SCHEMA,
                    record.key(),
                    Schema.OPTIONAL_BYTES_SCHEMA,
                    record.value(),
                    null,
                    new ConnectHeaders());
            record.headers().forEach(header -> headers().addBytes(header.key(), header.value()));
            this.unacknowledged = unacknowledged;
        }
    }

    private record Waiting(AtomicInteger unacknowledged, Runnable action) {}

    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private List<SourceRecord> ready = new ArrayList<>();
    private AtomicInteger open = new AtomicInteger();
    private volatile @Nullable String lostIn;

    void send(ProducerRecord<byte[], byte[]> record) {
        add(record, null, null);
    }

    /** Has Connect store an offset, or with null forget it. Call it from {@link #afterAcknowledged}. */
    void store(TopicNames names, Map<String, ?> partition, @Nullable Map<String, ?> offset) {
        add(new ProducerRecord<>(names.control(), 0, CHECKPOINT_KEY, null), partition, offset);
    }

    private void add(
            ProducerRecord<byte[], byte[]> record,
            @Nullable Map<String, ?> partition,
            @Nullable Map<String, ?> offset) {
        open.incrementAndGet();
        ready.add(new Counted(record, partition, offset, open));
    }

    /** Actions run in order, on the task's thread, each once Kafka has every record that was sent before it. */
    public void afterAcknowledged(Runnable action) {
        waiting.add(new Waiting(open, action));
        open = new AtomicInteger();
    }

    /** Called on the producer's thread. Without metadata, Connect has dropped the record, and nothing later counts. */
    public void acknowledge(SourceRecord record, @Nullable RecordMetadata metadata) {
        if (metadata == null) {
            lostIn = record.topic();
        } else {
            ((Counted) record).unacknowledged.decrementAndGet();
        }
    }

    /** Runs the actions that are due, and returns what is to be sent. */
    public List<SourceRecord> drain() {
        if (lostIn != null) {
            throw new ConnectException("Connect dropped a record for " + lostIn
                    + ". Remove transforms and errors.tolerance, and restart the task: nothing is lost.");
        }
        while (!waiting.isEmpty() && waiting.element().unacknowledged().get() == 0) {
            waiting.remove().action().run();
        }
        List<SourceRecord> records = ready;
        ready = new ArrayList<>();
        return records;
    }
}
