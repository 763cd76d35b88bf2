package io.tailrace.verifier.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a row topic last said of one row.
 *
 * @param record null if no event of the row was found
 * @param event null also if that is a tombstone
 */
public record RowInTopic(
        @Nullable ConsumerRecord<byte[], byte[]> record, RowReader.@Nullable Read event, boolean isKnown) {
    public static final String NAME = "Row topic";

    /** @param id as {@link SinkEvents#idOf} gives it */
    public static RowInTopic find(
            PipelineSettings settings, String topic, RowImage key, ByteString id, Duration timeout) {
        RowReader reader = new RowReader(settings.registry());
        TopicSearch<RowInTopic> search = TopicSearch.run(settings, topic, key.key(), 1, timeout, record -> {
            if (record.key() == null || !SinkEvents.idOfRecord(record.key()).equals(id)) {
                return null;
            }
            try {
                return new RowInTopic(record, record.value() == null ? null : reader.read(record.value()), true);
            } catch (IllegalArgumentException | SerializationException | SchemaRejectedException notOurs) {
                return null;
            }
        });
        return search.found().stream().findFirst().orElse(new RowInTopic(null, null, search.isComplete()));
    }

    public Optional<RowImage> row(RowImage key, RowValues values) {
        return Optional.ofNullable(event).filter(last -> !last.deleted()).map(last -> values.current(key, last));
    }

    /** The position that a reader has passed once it has this event. */
    public Map<TopicPartition, Long> position() {
        return record == null
                ? Map.of()
                : Map.of(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
    }

    public Copy comparedWith(Copy source, RowImage key, RowValues values) {
        if (!isKnown) {
            return Copy.unknown(NAME, "The row is not among the newest events. Search for longer.");
        }
        Map<String, String> held = row(key, values).map(values::of).orElse(null);
        Map<String, String> wanted = source.values();
        List<String> differing = held == null || wanted == null
                ? List.of()
                : wanted.keySet().stream()
                        .filter(column -> !Objects.equals(wanted.get(column), held.get(column)))
                        .toList();
        State state;
        if (source.state() == State.UNKNOWN) {
            state = State.REFERENCE;
        } else if ((held == null) != (wanted == null)) {
            state = held == null ? State.MISSING : State.EXTRA;
        } else {
            state = differing.isEmpty() ? State.EQUAL : State.DIFFERENT;
        }
        return new Copy(NAME, state, held, differing, describe());
    }

    private String describe() {
        if (record == null) {
            return "It has no event of this row.";
        }
        Header cause = record.headers().lastHeader(CqlParameters.CAUSE);
        String why = event != null ? event.cause() : cause == null ? "" : new String(cause.value(), UTF_8);
        return (event == null || event.deleted() ? "Deleted" : "Last published") + " at "
                + Instant.ofEpochMilli(record.timestamp()) + (why.isEmpty() ? "" : " (cause: " + why + ")") + ".";
    }
}
