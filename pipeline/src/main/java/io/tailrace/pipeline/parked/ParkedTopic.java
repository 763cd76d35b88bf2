package io.tailrace.pipeline.parked;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.parked.Parked.Chunk;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads what is parked now: the committed entries that are whole and have not been replayed. */
public final class ParkedTopic implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final int MAX_FRUITLESS_POLLS = 100;
    /** About 30 MB of descriptions. */
    private static final int PAGE_ENTRIES = 50_000;

    /** An entry, and where its latest copy lies. */
    public record Entry(Parked parked, long bytes, int partition, long lastOffset, int chunks) {}

    private final PipelineSettings settings;
    private final String topic;
    private final Consumer<byte[], byte[]> consumer;

    public ParkedTopic(PipelineSettings settings) {
        this(settings, KafkaClients.consumer(settings));
    }

    ParkedTopic(PipelineSettings settings, Consumer<byte[], byte[]> consumer) {
        this.settings = settings;
        this.topic = new TopicNames(settings.topicPrefix()).parked();
        this.consumer = consumer;
    }

    /** @throws SetupException if there is no such topic */
    public void require() {
        asking(this::ends);
    }

    /**
     * Hands over the entries that the filter accepts, without payloads, in pages that are never empty. Each page is oldest
     * first, and costs one reading of the topic. What is parked meanwhile is left out.
     */
    public void forEachPage(Predicate<Parked> filter, java.util.function.Consumer<List<Entry>> action) {
        Map<Integer, Long> ends = asking(this::ends);
        Map<Integer, Long> from = new HashMap<>();
        ends.keySet().forEach(partition -> from.put(partition, 0L));
        while (!from.isEmpty()) {
            ParkedPage page = new ParkedPage(filter, PAGE_ENTRIES);
            scan(from, ends, page::take);
            from.clear();
            from.putAll(page.rest());
            List<Entry> entries = page.entries();
            if (!entries.isEmpty()) {
                action.accept(entries);
            }
        }
    }

    /** Hands over the payload of each of these entries once. An entry that lacks a chunk is left out. */
    public void read(List<Entry> entries, BiConsumer<Entry, byte[]> action) {
        Map<String, Entry> wanted = new HashMap<>();
        entries.forEach(entry -> wanted.put(entry.parked().id(), entry));
        // Writers interleave, and compaction may leave the chunks of two copies in any order.
        Map<String, Map<Integer, byte[]>> partial = new HashMap<>();
        Map<Integer, Long> from = new HashMap<>();
        for (Entry entry : entries) {
            from.merge(entry.partition(), entry.chunks() == 1 ? entry.lastOffset() : 0, Math::min);
        }
        scan(from, asking(this::ends), record -> {
            Chunk chunk = Parked.chunk(record.headers());
            Entry entry = chunk == null ? null : wanted.get(chunk.parked().id());
            if (chunk == null || entry == null || !chunk.parked().equals(entry.parked())) {
                return;
            }
            String id = entry.parked().id();
            Map<Integer, byte[]> chunks = partial.computeIfAbsent(id, unused -> new HashMap<>());
            chunks.put(chunk.index(), record.value());
            if (chunks.size() == entry.chunks()) {
                ByteArrayOutputStream payload = new ByteArrayOutputStream();
                for (int index = 0; index < entry.chunks(); index++) {
                    payload.writeBytes(chunks.get(index));
                }
                partial.remove(id);
                wanted.remove(id);
                action.accept(entry, payload.toByteArray());
            }
        });
    }

    /** The records that remove an entry. Send them only once Kafka has acknowledged its replay. */
    public List<ProducerRecord<byte[], byte[]>> tombstones(Entry entry) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int index = 0; index < entry.chunks(); index++) {
            records.add(new ProducerRecord<>(
                    topic, entry.partition(), entry.parked().key(index), null));
        }
        return records;
    }

    private Map<Integer, Long> ends() {
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
        if (partitions.isEmpty()) {
            throw new SetupException("There is no topic " + topic + ". Check " + PipelineSettings.TOPIC_PREFIX
                    + ", or start an agent first.");
        }
        Map<Integer, Long> ends = new HashMap<>();
        consumer.endOffsets(partitions).forEach((partition, end) -> ends.put(partition.partition(), end));
        return ends;
    }

    private void scan(
            Map<Integer, Long> from,
            Map<Integer, Long> until,
            java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> action) {
        List<TopicPartition> partitions = from.keySet().stream()
                .map(number -> new TopicPartition(topic, number))
                .toList();
        consumer.assign(partitions);
        from.forEach((number, offset) -> consumer.seek(new TopicPartition(topic, number), offset));
        Predicate<TopicPartition> hasMore =
                partition -> consumer.position(partition) < until.getOrDefault(partition.partition(), 0L);
        int fruitless = 0;
        while (asking(() -> partitions.stream().anyMatch(hasMore))) {
            if (fruitless++ == MAX_FRUITLESS_POLLS) {
                throw KafkaClients.unavailable(settings, new TimeoutException("No records came from " + topic));
            }
            for (ConsumerRecord<byte[], byte[]> record : asking(() -> consumer.poll(POLL))) {
                fruitless = 0;
                if (record.offset() < until.getOrDefault(record.partition(), 0L)) {
                    action.accept(record);
                }
            }
        }
    }

    private <T> T asking(Supplier<T> request) {
        try {
            return request.get();
        } catch (TimeoutException e) {
            throw KafkaClients.unavailable(settings, e);
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "Cannot go through " + topic + " (" + e.getMessage() + "). Check the brokers.", e));
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
