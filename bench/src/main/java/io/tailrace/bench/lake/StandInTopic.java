package io.tailrace.bench.lake;

import io.tailrace.avro.ConnectDecoder;
import io.tailrace.bench.rig.KafkaProbe;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.watermarks.Watermark;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;

/** A row topic without Kafka. A write's number is its offset, so each partition has gaps, as after compaction. For one thread. */
final class StandInTopic {
    private static final TopicNames NAMES = new TopicNames("cdc");
    static final String NAME = NAMES.rows(OrderEvents.TABLE);
    static final List<TopicPartition> PARTITIONS = IntStream.range(0, KafkaProbe.PARTITIONS)
            .mapToObj(number -> new TopicPartition(NAME, number))
            .toList();

    final WatermarkLog watermarks = new WatermarkLog();
    private final Interval heartbeats = new Interval(Duration.ofMillis(500));
    private final String id = UUID.randomUUID().toString();
    private final ListRegistry registry = new ListRegistry();
    private final OrderEvents events = new OrderEvents(registry, NAMES);
    private final ConnectDecoder decoder = new ConnectDecoder(registry);
    private final OrderHistory history;
    private long end;

    StandInTopic(OrderHistory history) {
        this.history = history;
    }

    /** At this time, it has so many writes. */
    void grow(long now, long writes) {
        end = writes;
        if (heartbeats.tick(now)) {
            for (TopicPartition partition : PARTITIONS) {
                var key = new Watermark.Key(NAME, partition.partition(), partition.partition());
                watermarks.take(new Watermark(key, OrderEvents.TABLE, id, now, end, 1, 0, Watermark.NO_CLOCK), 0);
            }
        }
    }

    /** Adds records to the batch until it has the most, and returns the position after them. */
    long read(TopicPartition partition, long position, List<SinkRecord> batch, int most) {
        long offset = position;
        for (; offset < end && batch.size() < most; offset++) {
            OrderHistory.Write write = history.writes().apply(offset);
            if (write != null && write.partition(PARTITIONS.size()) == partition.partition()) {
                batch.add(record(partition, write));
            }
        }
        return offset;
    }

    private SinkRecord record(TopicPartition partition, OrderHistory.Write write) {
        EncodedRecord event = events.encode(write);
        SchemaAndValue key = decoder.read(NAME, event.key());
        SchemaAndValue value = decoder.read(NAME, event.value());
        SinkRecord record = new SinkRecord(
                NAME, partition.partition(), key.schema(), key.value(), value.schema(), value.value(), write.number());
        record.headers().addString(CqlParameters.ROW_VERSION, Long.toString(events.version(write)));
        return record;
    }

    TopicFacts facts() {
        Map<Integer, Span> spans =
                PARTITIONS.stream().collect(Collectors.toMap(TopicPartition::partition, unused -> new Span(0, end)));
        return new TopicFacts("stand-in", id, PARTITIONS.size(), Duration.ofDays(1), Content.WHOLE, spans);
    }
}
