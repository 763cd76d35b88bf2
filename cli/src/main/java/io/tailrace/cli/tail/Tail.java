package io.tailrace.cli.tail;

import io.tailrace.admin.status.KafkaView;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** {@code tailrace tail}: reads one table's topic as any consumer would, and prints it. */
public final class Tail {
    private static final Duration POLL = Duration.ofSeconds(1);

    public record Request(
            String table, boolean changes, boolean fromBeginning, boolean follow, long limit, boolean json) {}

    private final PipelineSettings settings;
    private final Request request;
    private final PrintWriter out;
    private final PrintWriter err;
    /** By partition, the key of a delete whose tombstone comes next and says nothing new. */
    private final Map<Integer, ByteBuffer> justDeleted = new HashMap<>();

    private long printed;

    private Tail(PipelineSettings settings, Request request, PrintWriter out, PrintWriter err) {
        this.settings = settings;
        this.request = request;
        this.out = out;
        this.err = err;
    }

    /** Returns when the request is met, or nobody reads the output any more. */
    public static void run(PipelineSettings settings, Request request, PrintWriter out, PrintWriter err) {
        String topic;
        Map<Integer, Long> from = new HashMap<>();
        try (KafkaView kafka = new KafkaView(settings)) {
            topic = topicOf(settings, request, kafka);
            kafka.ends(List.of(topic))
                    .forEach((where, end) -> from.put(where.partition(), request.fromBeginning() ? 0 : end));
        }
        if (request.follow()) {
            err.println("Following " + topic + ". Ctrl-C stops it.");
        }
        try (TopicLogReader reader = new TopicLogReader(settings, topic, from)) {
            new Tail(settings, request, out, err).read(reader);
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "Cannot read " + topic + " (" + e.getMessage() + "). Check the brokers.", e));
        }
    }

    private static String topicOf(PipelineSettings settings, Request request, KafkaView kafka) {
        if (!request.table().matches("\\w+\\.\\w+")) {
            throw new SetupException("Name the table as keyspace.table, without quotes.");
        }
        TopicNames names = kafka.names();
        String[] name = request.table().split("\\.", 2);
        String topic = request.changes() ? names.changes(name[0], name[1]) : names.rows(name[0], name[1]);
        if (!kafka.topics().contains(topic)) {
            kafka.requireControlTopic();
            try (ControlLog control = ControlLog.read(settings)) {
                control.require(request.table(), names.prefix());
            }
            throw new SetupException("There is no topic " + topic + " yet. Run tailrace doctor to see why.");
        }
        return topic;
    }

    private void read(TopicLogReader reader) {
        // Asking for errors also flushes.
        while (!out.checkError() && printed < request.limit()) {
            // Unlike a plain poll, this notices when Kafka has gone.
            if (!reader.readOn(this::print) && !out.checkError() && printed < request.limit()) {
                if (!request.follow()) {
                    return;
                }
                reader.poll(POLL, this::print);
            }
        }
    }

    private void print(ConsumerRecord<byte[], byte[]> record) {
        ByteBuffer rawKey = ByteBuffer.wrap(Objects.requireNonNullElse(record.key(), new byte[0]));
        boolean followsItsDelete = rawKey.equals(justDeleted.remove(record.partition()));
        if (printed == request.limit() || (record.value() == null && followsItsDelete)) {
            return;
        }
        try {
            GenericRecord key = decode(record.key());
            GenericRecord event = decode(record.value());
            if (event != null && "d".equals(String.valueOf(event.get("op")))) {
                justDeleted.put(record.partition(), rawKey);
            }
            out.println(request.json() ? json(record, key, event) : text(record, key, event));
            printed++;
        } catch (SerializationException | SchemaRejectedException | AvroRuntimeException e) {
            out.flush();
            err.println("Offset " + record.offset() + " of partition " + record.partition() + " is no event: "
                    + e.getMessage());
        }
    }

    private @Nullable GenericRecord decode(byte @Nullable [] bytes) {
        return bytes == null ? null : EventText.decode(settings.registry(), bytes);
    }

    private static String json(
            ConsumerRecord<?, ?> record, @Nullable GenericRecord key, @Nullable GenericRecord event) {
        return "{\"partition\": " + record.partition() + ", \"offset\": " + record.offset() + ", \"key\": "
                + EventText.json(key) + ", \"value\": " + EventText.json(event) + "}";
    }

    private String text(ConsumerRecord<?, ?> record, @Nullable GenericRecord key, @Nullable GenericRecord event) {
        List<String> lines = event == null
                ? List.of("tombstone", "  key    " + EventText.json(key))
                : request.changes() ? EventText.changeLines(event) : EventText.lines(event);
        return Instant.ofEpochMilli(record.timestamp()) + " " + String.join("\n", lines);
    }
}
