package io.tailrace.admin.tail;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.encoding.AvroNames;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.errors.SetupException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * The newest events of a row topic, for a reader that asks again and again. Values are JSON in strings, cut to a length.
 *
 * @param events the newest first
 * @param position what to ask with next time
 * @param skipped whether more events came since the given position than are here
 */
public record LatestEvents(List<Entry> events, String position, boolean skipped) {
    private static final int MOST = 50;
    private static final int MAX_VALUE_CHARACTERS = 1000;

    /** @param changed the columns whose values differ, if there is a row both before and after */
    public record Entry(
            int partition,
            long offset,
            String time,
            String op,
            String cause,
            @Nullable Map<String, String> before,
            @Nullable Map<String, String> after,
            List<String> changed) {}

    /**
     * @param table as it is now. A column that it excludes is left out of older events too
     * @param position empty for the first time
     */
    public static LatestEvents read(PipelineSettings settings, String topic, TableDefinition table, String position) {
        if (!position.matches("(\\d{1,18}(-\\d{1,18})*+)?")) {
            throw new SetupException("That is no position. Give the one from the last answer, or none.");
        }
        long[] known = Stream.of(position.split("-", -1))
                .filter(part -> !part.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
        try (Consumer<byte[], byte[]> consumer = KafkaClients.consumer(settings)) {
            List<TopicPartition> partitions = IntStream.range(
                            0, consumer.partitionsFor(topic).size())
                    .mapToObj(number -> new TopicPartition(topic, number))
                    .toList();
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            Map<Integer, Long> from = new HashMap<>();
            boolean skipped = false;
            for (TopicPartition where : partitions) {
                long end = requireNonNull(ends.get(where));
                int number = where.partition();
                // A position beyond the end is that of a topic that has been made anew.
                long next = number < known.length && known[number] <= end ? known[number] : 0;
                from.put(number, Math.max(next, end - MOST));
                skipped |= next < end - MOST;
            }
            List<Entry> events = new ArrayList<>();
            if (!partitions.isEmpty()) {
                new TopicLogReader(settings, consumer, topic, from)
                        .readToEnd(record ->
                                entry(settings.registry(), record, table).ifPresent(events::add));
            }
            return new LatestEvents(
                    events.stream()
                            .sorted(Comparator.comparing((Entry event) -> Instant.parse(event.time))
                                    .thenComparingLong(Entry::offset)
                                    .reversed())
                            .limit(MOST)
                            .toList(),
                    partitions.stream()
                            .map(where -> Long.toString(consumer.position(where)))
                            .collect(joining("-")),
                    known.length > 0 && (skipped || events.size() > MOST));
        } catch (KafkaException e) {
            throw KafkaView.failure("read " + topic, e);
        }
    }

    /** Empty for a tombstone, which follows its delete, and for what is no event. */
    private static Optional<Entry> entry(
            SchemaRegistry registry, ConsumerRecord<byte[], byte[]> record, TableDefinition table) {
        try {
            return Optional.ofNullable(TableTail.decode(registry, record.value()))
                    .map(value -> entry(record, value, table));
        } catch (SerializationException | SchemaRejectedException | AvroRuntimeException e) {
            return Optional.empty();
        }
    }

    static Entry entry(ConsumerRecord<?, ?> record, GenericRecord value, TableDefinition table) {
        Map<String, String> before = columns((GenericRecord) value.get("before"), table);
        Map<String, String> after = columns((GenericRecord) value.get("after"), table);
        List<String> changed = before == null || after == null
                ? List.of()
                : after.keySet().stream()
                        .filter(column -> !Objects.equals(before.get(column), after.get(column)))
                        .toList();
        Stream.of(before, after).filter(Objects::nonNull).forEach(row -> row.replaceAll((column, json) -> cut(json)));
        return new Entry(
                record.partition(),
                record.offset(),
                Instant.ofEpochMilli(record.timestamp()).toString(),
                String.valueOf(value.get("op")),
                String.valueOf(((GenericRecord) value.get("source")).get("cause")),
                before,
                after,
                changed);
    }

    private static @Nullable Map<String, String> columns(@Nullable GenericRecord row, TableDefinition table) {
        if (row == null) {
            return null;
        }
        Map<String, String> values = new LinkedHashMap<>();
        for (Column column : table.visibleColumns()) {
            Schema.Field field = row.getSchema().getField(AvroNames.of(column.name()));
            if (field != null) {
                values.put(column.name(), EventJson.json(field.schema(), row.get(field.pos()), true));
            }
        }
        return values;
    }

    private static String cut(String json) {
        return json.length() <= MAX_VALUE_CHARACTERS ? json : json.substring(0, MAX_VALUE_CHARACTERS) + "…";
    }
}
