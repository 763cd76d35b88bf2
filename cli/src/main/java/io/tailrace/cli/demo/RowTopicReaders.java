package io.tailrace.cli.demo;

import io.tailrace.cli.tail.EventText;
import io.tailrace.oracle.TableContents;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.sandbox.layout.Endpoints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a sandbox's row topics as any consumer would. */
public final class RowTopicReaders implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Consumer<byte[], byte[]> consumer;
    private final SchemaRegistry registry;

    public RowTopicReaders(Endpoints endpoints) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                endpoints.kafka(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                50);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        registry = new HttpSchemaRegistry(RegistrySettings.of(Map.of(RegistrySettings.URL, endpoints.registry())));
    }

    public String topic(TableContents.Name table) {
        return new TopicNames(Endpoints.TOPIC_PREFIX)
                .among(consumer.listTopics().keySet())
                .rows(table.keyspace(), table.table());
    }

    /** The envelopes that have been committed for a table since the last call. Tombstones are left out. */
    public List<GenericRecord> readNew(TableContents.Name table) {
        List<TopicPartition> partitions = consumer.partitionsFor(topic(table)).stream()
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
        if (partitions.isEmpty()) {
            return List.of();
        }
        // A partition that stays assigned keeps its position.
        List<TopicPartition> known = new ArrayList<>(consumer.assignment());
        known.addAll(partitions);
        consumer.assign(known);
        consumer.pause(known);
        consumer.resume(partitions);

        List<GenericRecord> events = new ArrayList<>();
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.value() != null) {
                    events.add(EventText.decode(registry, record.value()));
                }
            }
        }
        return events;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
