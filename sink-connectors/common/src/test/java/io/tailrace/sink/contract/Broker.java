package io.tailrace.sink.contract;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.watermarks.Watermark;
import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** Row topics in memory, with a clock that the test moves. Each event is a transaction, so a marker follows it. */
public final class Broker {
    private static final class Log {
        final String id = UUID.randomUUID().toString();
        final List<NavigableMap<Long, SinkRecord>> partitions = new ArrayList<>();
        final Map<Integer, Long> ends = new HashMap<>();
        final Map<Integer, Long> starts = new HashMap<>();
        Content content = Content.WHOLE;
    }

    final Map<String, Map<TopicPartition, OffsetAndMetadata>> committed = new HashMap<>();
    private final Map<String, Log> topics = new TreeMap<>();
    final WatermarkLog watermarks = new WatermarkLog();
    private long millis = 1_800_000_000_000L;
    private boolean hasWatermarks;

    /** In place of any that has the name. */
    public void create(String topic, int partitions) {
        Log log = new Log();
        IntStream.range(0, partitions).forEach(partition -> log.partitions.add(new TreeMap<>()));
        topics.put(topic, log);
    }

    public void content(String topic, Content content) {
        topics.get(topic).content = content;
    }

    public void append(SinkRecord... records) {
        for (SinkRecord record : records) {
            Log log = topics.get(record.topic());
            int partition = Math.floorMod(String.valueOf(record.key()).hashCode(), log.partitions.size());
            long offset = log.ends.merge(partition, 2L, Long::sum) - 2;
            SinkRecord placed = new SinkRecord(
                    record.topic(),
                    partition,
                    record.keySchema(),
                    record.key(),
                    record.valueSchema(),
                    record.value(),
                    offset);
            record.headers().forEach(placed.headers()::add);
            log.partitions.get(partition).put(offset, placed);
        }
    }

    /** Leaves each key's last record, unless that is a tombstone. */
    public void compact(String topic) {
        for (NavigableMap<Long, SinkRecord> partition : topics.get(topic).partitions) {
            Set<Object> seen = new HashSet<>();
            partition.descendingMap().values().removeIf(record -> !seen.add(record.key()) || record.value() == null);
        }
    }

    /** Removes every record, and moves the start of each partition to its end. */
    public void deleteRecords(String topic) {
        Log log = topics.get(topic);
        log.partitions.forEach(Map::clear);
        log.starts.putAll(log.ends);
    }

    /** Removes the connector's offsets. */
    public void forget(String connector) {
        committed.remove(connector);
    }

    /** From here on, whenever time passes, each whole topic is complete up to then at its end. */
    public void publishWatermarks() {
        hasWatermarks = true;
    }

    public void pass(Duration time) {
        millis += time.toMillis();
        for (TopicPartition partition : hasWatermarks ? partitions() : List.<TopicPartition>of()) {
            Log log = topics.get(partition.topic());
            if (log.content == Content.WHOLE) {
                var key = new Watermark.Key(partition.topic(), partition.partition(), partition.partition());
                TableName table = new TopicNames("cdc").tableOf(partition.topic());
                watermarks.take(new Watermark(key, table, log.id, millis, end(partition), 1, 0, Watermark.NO_CLOCK), 0);
            }
        }
    }

    public long millis() {
        return millis;
    }

    List<TopicPartition> partitions() {
        return topics.keySet().stream()
                .flatMap(
                        topic -> IntStream.range(0, topics.get(topic).partitions.size())
                                .mapToObj(i -> new TopicPartition(topic, i)))
                .toList();
    }

    List<SinkRecord> read(TopicPartition partition, long from, int most) {
        return topics.get(partition.topic()).partitions.get(partition.partition()).tailMap(from).values().stream()
                .limit(most)
                .toList();
    }

    long end(TopicPartition partition) {
        return topics.get(partition.topic()).ends.getOrDefault(partition.partition(), 0L);
    }

    Map<String, TopicFacts> look(Set<TopicPartition> partitions) {
        Map<String, TopicFacts> facts = new HashMap<>();
        for (TopicPartition partition : partitions) {
            Log log = topics.get(partition.topic());
            facts.computeIfAbsent(
                            partition.topic(),
                            topic -> new TopicFacts(
                                    "cluster",
                                    log.id,
                                    log.partitions.size(),
                                    Duration.ofDays(1),
                                    log.content,
                                    new HashMap<>()))
                    .spans()
                    .put(
                            partition.partition(),
                            new Span(log.starts.getOrDefault(partition.partition(), 0L), end(partition)));
        }
        return facts;
    }
}
