package io.tailrace.pipeline.parked;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.parked.Parked.Chunk;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads what is parked now: the committed entries that are whole and have not been replayed. */
public final class ParkedTopic implements AutoCloseable {

    /** About 30 MB of descriptions. */
    private static final int PAGE_ENTRIES = 50_000;

    /** An entry, and where its latest copy lies. */
    public record Entry(Parked parked, long bytes, int partition, long lastOffset, int chunks) {}

    private final PipelineSettings settings;
    private final String topic;
    private final org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer;

    public ParkedTopic(PipelineSettings settings) {

        this.settings = settings;
        this.topic = new TopicNames(settings.topicPrefix()).parked();
        this.consumer = KafkaClients.consumer(settings);
    }

    /** @throws SetupException if there is no such topic */
    public void require() {
        ends();
    }

    /**
     * Hands over the entries that the filter accepts, without payloads, in pages that are never empty. Each page is oldest
     * first, and costs one reading of the topic. What is parked meanwhile is left out. Returns how many there were.
     */
    public long forEachPage(Predicate<Parked> filter, Consumer<List<Entry>> action) {
        Map<Integer, Long> ends = ends();
        Map<Integer, Long> from = new HashMap<>();
        ends.keySet().forEach(partition -> from.put(partition, 0L));
        long count = 0;
        while (!from.isEmpty()) {
            ParkedPage page = new ParkedPage(filter, PAGE_ENTRIES);
            scan(from, record -> {
                if (record.offset() < ends.getOrDefault(record.partition(), 0L)) {
                    page.take(record);
                }
            });
            from.clear();
            from.putAll(page.rest());
            List<Entry> entries = page.entries();
            if (!entries.isEmpty()) {
                action.accept(entries);
            }
            count += entries.size();
        }
        return count;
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
        scan(from, record -> {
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
        return IntStream.range(0, entry.chunks())
                .mapToObj(index -> new ProducerRecord<byte[], byte[]>(
                        topic, entry.partition(), entry.parked().key(index), null))
                .toList();
    }

    private Map<Integer, Long> ends() {
        Map<Integer, Long> ends = new HashMap<>();
        ask(() -> consumer.endOffsets(consumer.partitionsFor(topic).stream()
                        .map(info -> new TopicPartition(topic, info.partition()))
                        .toList())
                .forEach((partition, end) -> ends.put(partition.partition(), end)));
        if (ends.isEmpty()) {
            throw new SetupException("There is no topic " + topic + ". Check " + PipelineSettings.TOPIC_PREFIX
                    + ", or start an agent first.");
        }
        return ends;
    }

    private void scan(Map<Integer, Long> from, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        if (!from.isEmpty()) {
            try (TopicLogReader reader = new TopicLogReader(settings, topic, from)) {
                ask(() -> reader.readToEnd(action));
            }
        }
    }

    private void ask(Runnable request) {
        try {
            request.run();
        } catch (TimeoutException e) {
            throw KafkaClients.unavailable(settings, e);
        } catch (KafkaException e) {
            throw KafkaErrors.of(e).orElseThrow(() -> e);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
