package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the committed events of one of the shared sandbox's topics from its start, with Avro's own reader. */
public final class TopicReader implements AutoCloseable {
    /** An envelope, with the bytes of its key. */
    public record Event(ByteBuffer key, GenericRecord envelope) {
        /** A field by its dotted path; null if anything on the way is. */
        public Object get(String path) {
            Object value = envelope;
            for (String name : path.split("\\.", -1)) {
                value = value == null ? null : ((GenericRecord) value).get(name);
            }
            return value;
        }

        public String text(String path) {
            return String.valueOf(get(path));
        }

        /** The operation and the given fields, as in {@code c 1 tea}. */
        String brief(String... paths) {
            return Stream.concat(Stream.of("op"), Stream.of(paths))
                    .map(this::text)
                    .collect(Collectors.joining(" "));
        }
    }

    private final String topic;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final SchemaRegistry registry = Stack.registry();
    private final Map<Integer, GenericDatumReader<GenericRecord>> readers = new HashMap<>();
    private final List<Event> kept = new ArrayList<>();

    TopicReader(String topic) {
        this.topic = topic;
        this.consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        Stack.endpoints().kafka(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false,
                        "fetch.max.wait.ms",
                        50),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
    }

    public static TopicReader changes(String table) {
        return new TopicReader("cdc." + table);
    }

    public static TopicReader rows(String table) {
        return new TopicReader("cdc-rows." + table);
    }

    /** Hands over one batch of what has not been read yet, and keeps nothing. Returns whether more is waiting. */
    boolean poll(Consumer<Event> handler) {
        return pollRecords(record -> handler.accept(decode(record)));
    }

    /** Hands over all that has not been read yet, and keeps nothing. */
    public void drain(Consumer<Event> handler) {
        drainRecords(record -> handler.accept(decode(record)));
    }

    void drainRecords(Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        boolean more;
        do {
            more = pollRecords(handler);
        } while (more);
    }

    private boolean pollRecords(Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        if (consumer.assignment().isEmpty()) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList());
        }
        if (consumer.assignment().isEmpty()) {
            return false;
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
            if (record.value() != null) {
                handler.accept(record);
            }
        }
        return consumer.assignment().stream()
                .anyMatch(partition -> consumer.currentLag(partition).orElse(1) > 0);
    }

    /** All events so far, without tombstones. */
    List<Event> all() {
        drain(kept::add);
        return kept;
    }

    List<Event> awaitEvents(Predicate<List<Event>> condition) {
        return await("events in " + topic)
                .pollInSameThread()
                .atMost(Stack.TIMEOUT)
                .until(this::all, condition);
    }

    List<Event> awaitCount(int count) {
        return awaitEvents(events -> events.size() >= count);
    }

    Event decode(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        try {
            return new Event(
                    ByteBuffer.wrap(record.key()),
                    readers.computeIfAbsent(
                                    WireFormat.schemaId(value), id -> new GenericDatumReader<>(registry.schema(id)))
                            .read(
                                    null,
                                    DecoderFactory.get()
                                            .binaryDecoder(
                                                    value,
                                                    WireFormat.PREFIX_BYTES,
                                                    value.length - WireFormat.PREFIX_BYTES,
                                                    null)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
