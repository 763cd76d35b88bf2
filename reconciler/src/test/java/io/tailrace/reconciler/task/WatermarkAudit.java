package io.tailrace.reconciler.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.events.RowReader;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.reconciler.merge.Writes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Reads a {@link Simulation}'s watermark topic as a consumer would, and holds each claim against what the source has logged. */
final class WatermarkAudit {
    static final String TOPIC = "cdc-watermarks";

    private final MemoryKafka kafka;
    private final ModelSource source;
    private final Function<byte[], RowReader.Read> reader;
    private final WatermarkLog log = new WatermarkLog();
    private final long[] read = new long[Simulation.TASKS];
    private final Map<Integer, Long> claimed = new HashMap<>();
    private String topicId = "";

    WatermarkAudit(MemoryKafka kafka, ModelSource source, Function<byte[], RowReader.Read> reader) {
        this.kafka = kafka;
        this.source = source;
        this.reader = reader;
    }

    long least() {
        return claimed.values().stream().min(Long::compare).orElse(0L);
    }

    void check() {
        if (kafka.has(TOPIC) && !kafka.id(TOPIC).equals(topicId)) {
            topicId = kafka.id(TOPIC);
            Arrays.fill(read, 0);
        }
        for (int number = 0; number < Simulation.TASKS; number++) {
            for (var record : kafka.read(new TopicPartition(TOPIC, number), read[number])) {
                log.take(record);
                read[number]++;
            }
            log.reachedEnd(number);
        }
        for (int number = 0; kafka.has(Simulation.ROWS) && number < kafka.partitions(Simulation.ROWS); number++) {
            long before = claimed.getOrDefault(number, 0L);
            TopicPartition rows = new TopicPartition(Simulation.ROWS, number);
            long time = log.timeAt(rows, kafka.id(Simulation.ROWS), Long.MAX_VALUE);
            // Records that have just been deleted are missed only a moment later.
            if (time > before && kafka.start(rows) < kafka.end(rows)) {
                check(
                        rows,
                        time,
                        log.offsetAt(rows, kafka.id(Simulation.ROWS), time).orElseThrow());
            }
            assertThat(time == 0 || time >= before).as("it never goes back").isTrue();
            claimed.put(number, Math.max(time, before));
        }
    }

    private void check(TopicPartition rows, long time, long offset) {
        assertThat(offset).isLessThanOrEqualTo(kafka.end(rows));
        Map<Integer, Long> held = new HashMap<>();
        kafka.read(rows, 0).stream()
                .filter(record -> record.offset() < offset && Simulation.isEvent(record.value(), record.headers()))
                .map(record -> reader.apply(record.value()))
                .forEach(event -> held.compute(
                        Simulation.keyOf(event),
                        (p, old) -> event.deleted()
                                ? null
                                : (long) event.row().values().get("v").buffer().getInt()));
        for (ModelSource.Logged write : source.log) {
            int partition =
                    ChangePartitioner.partition(Writes.key(write.p()).raw().array(), kafka.partitions(Simulation.ROWS));
            if (write.at() < time && partition == rows.partition()) {
                assertThat(held.getOrDefault(write.p(), source.deletedAt.getOrDefault(write.p(), 0L)))
                        .as("%s under the watermark %d", write, time)
                        .isGreaterThanOrEqualTo(write.number());
            }
        }
    }
}
