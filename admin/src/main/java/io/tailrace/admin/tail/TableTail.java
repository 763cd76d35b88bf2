package io.tailrace.admin.tail;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.registry.WireFormat;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Reads one table's row or change topic as any consumer would, with Avro's generic reader. */
public final class TableTail implements AutoCloseable {
    private static final Duration POLL = Duration.ofSeconds(1);

    /**
     * @param value null for a tombstone
     * @param problem why the record cannot be decoded; null if it can
     */
    public record Event(
            ConsumerRecord<?, ?> raw,
            @Nullable GenericRecord key,
            @Nullable GenericRecord value,
            @Nullable String problem) {}

    private final SchemaRegistry registry;
    private final String topic;
    private final TopicLogReader reader;
    /** By partition, the key of a delete whose tombstone comes next and says nothing new. */
    private final Map<Integer, ByteBuffer> justDeleted = new HashMap<>();

    /** @throws SetupException if there is no such topic */
    public TableTail(PipelineSettings settings, TableName table, boolean changes, boolean fromBeginning) {
        registry = settings.registry();
        Map<Integer, Long> from = new HashMap<>();
        try (KafkaView kafka = new KafkaView(settings)) {
            topic = changes ? kafka.names().changes(table) : kafka.names().rows(table);
            if (!kafka.topics().containsKey(topic)) {
                kafka.requireControlTopic();
                try (ControlLog control = ControlLog.read(settings)) {
                    control.require(table.toString(), settings.topicPrefix());
                }
                throw new SetupException("There is no topic " + topic + " yet. Run tailrace doctor to see why.");
            }
            kafka.ends(topic::equals).forEach((where, end) -> from.put(where.partition(), fromBeginning ? 0 : end));
        }
        reader = new TopicLogReader(settings, topic, from);
    }

    public String topic() {
        return topic;
    }

    /**
     * Hands over events for as long as the condition holds, which is tested between batches.
     *
     * @param follow whether to go on past what the topic holds now
     */
    public void read(boolean follow, BooleanSupplier wantsMore, Consumer<Event> handler) {
        Consumer<ConsumerRecord<byte[], byte[]>> decoder = record -> decode(record, handler);
        try {
            while (wantsMore.getAsBoolean()) {
                // Unlike a plain poll, this notices when Kafka is down.
                if (!reader.readOn(decoder) && wantsMore.getAsBoolean()) {
                    if (!follow) {
                        return;
                    }
                    reader.poll(POLL, decoder);
                }
            }
        } catch (KafkaException e) {
            throw KafkaView.failure("read " + topic, e);
        }
    }

    /** The events that have been committed since the last call. */
    public List<Event> readNew() {
        List<Event> events = new ArrayList<>();
        reader.readToEnd(record -> decode(record, events::add));
        return events;
    }

    private void decode(ConsumerRecord<byte[], byte[]> record, Consumer<Event> handler) {
        ByteBuffer rawKey = ByteBuffer.wrap(Objects.requireNonNullElse(record.key(), new byte[0]));
        if (rawKey.equals(justDeleted.remove(record.partition())) && record.value() == null) {
            return;
        }
        Event event;
        try {
            event = new Event(record, decode(registry, record.key()), decode(registry, record.value()), null);
            if (event.value() != null && "d".equals(String.valueOf(event.value().get("op")))) {
                justDeleted.put(record.partition(), rawKey);
            }
        } catch (SerializationException | SchemaRejectedException | AvroRuntimeException e) {
            event = new Event(record, null, null, String.valueOf(e.getMessage()));
        }
        handler.accept(event);
    }

    /** @throws SerializationException if the bytes are no key or value of an event */
    public static @Nullable GenericRecord decode(SchemaRegistry registry, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        Schema schema = registry.schema(WireFormat.schemaId(bytes));
        if (!(schema.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters
                && parameters.containsKey(CqlParameters.EVENTS))) {
            throw new SerializationException("Its schema is not one of Tailrace's.");
        }
        int start = WireFormat.PREFIX_BYTES;
        try {
            return new GenericDatumReader<GenericRecord>(schema)
                    .read(null, DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null));
        } catch (IOException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new SerializationException("It does not match its schema.", e);
        }
    }

    @Override
    public void close() {
        reader.close();
    }
}
