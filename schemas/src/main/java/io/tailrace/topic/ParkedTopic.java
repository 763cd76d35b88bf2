package io.tailrace.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import io.tailrace.topic.Parked.Chunk;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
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

    /** The entries that the filter accepts, oldest first. Their payloads are not held. */
    public List<Entry> list(Predicate<Parked> filter) {
        Map<String, Entry> live = new HashMap<>();
        scan(record -> {
            Chunk chunk = Parked.chunk(record.headers());
            if (record.value() == null && record.key() != null) {
                String key = new String(record.key(), UTF_8);
                live.remove(key.substring(0, Math.max(0, key.lastIndexOf('#'))));
            } else if (chunk != null && chunk.index() == chunk.count() - 1 && filter.test(chunk.parked())) {
                long bytes = (long) chunk.index() * Parked.CHUNK_BYTES + record.value().length;
                live.put(
                        chunk.parked().id(),
                        new Entry(chunk.parked(), bytes, record.partition(), record.offset(), chunk.count()));
            }
        });
        List<Entry> entries = new ArrayList<>(live.values());
        entries.sort(
                Comparator.comparing((Entry entry) -> entry.parked().time()).thenComparingLong(Entry::lastOffset));
        return entries;
    }

    /** Hands over the payload of each of these entries once. An entry that lacks a chunk is left out. */
    public void read(List<Entry> entries, BiConsumer<Entry, byte[]> action) {
        Map<String, Entry> wanted = new HashMap<>();
        entries.forEach(entry -> wanted.put(entry.parked().id(), entry));
        // Writers interleave, and compaction may leave the chunks of two copies in any order.
        Map<String, Map<Integer, byte[]>> partial = new HashMap<>();
        scan(record -> {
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

    private void scan(java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> action) {
        try {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            if (partitions.isEmpty()) {
                throw new SetupException("There is no topic " + topic + ". Check " + PipelineSettings.TOPIC_PREFIX
                        + ", or start an agent first.");
            }
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            int fruitless = 0;
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (fruitless++ == MAX_FRUITLESS_POLLS) {
                    throw new TimeoutException("No records came from " + topic);
                }
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    fruitless = 0;
                    action.accept(record);
                }
            }
        } catch (TimeoutException e) {
            throw KafkaClients.unavailable(settings, e);
        } catch (KafkaException e) {
            throw KafkaRefusals.of(e)
                    .orElseGet(() -> new SetupException(
                            "Cannot go through " + topic + " (" + e.getMessage() + "). Check the brokers.", e));
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
