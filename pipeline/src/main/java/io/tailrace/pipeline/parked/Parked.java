package io.tailrace.pipeline.parked;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.VersionedJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Something that could not be published or merged. Parking upholds <b>Harmless</b>: the rest flows on, and nothing is
 * skipped in silence.
 *
 * <p>Its payload is cut into chunks, each a record whose header repeats this description. Stage and origin make the key,
 * so that parking the same thing twice leaves one entry.
 *
 * @param reason one line without row values
 * @param keyspace empty, like the table, if it is not known
 * @param origin where it came from, unique within its stage
 */
public record Parked(Stage stage, String reason, String keyspace, String table, String origin, Instant time) {
    static final int CHUNK_BYTES = 512 << 10;
    private static final String HEADER = "parked";
    private static final int MAX_REASON = 2000;

    /** Who parked it, which decides what the payload is. */
    public enum Stage {
        AGENT,
        RECONCILER,
        /** The ScyllaDB connector. Its payload is a {@link ParkedChange}, or empty if there was no change to be had. */
        SOURCE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What the header of one record says. */
    public record Chunk(Parked parked, int index, int count) {}

    public Parked {
        reason = reason.substring(0, Math.min(reason.length(), MAX_REASON)).replaceAll("\\s+", " ");
    }

    /** The records to send, in this order, to the parked topic of a prefix with this many partitions. */
    public List<ProducerRecord<byte[], byte[]>> records(TopicNames names, int partitions, byte[] payload) {
        int partition = ChangePartitioner.partition(id().getBytes(UTF_8), partitions);
        int count = Math.max(1, (payload.length + CHUNK_BYTES - 1) / CHUNK_BYTES);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            int from = index * CHUNK_BYTES;
            byte[] chunk = Arrays.copyOfRange(payload, from, Math.min(payload.length, from + CHUNK_BYTES));
            records.add(
                    new ProducerRecord<>(names.parked(), partition, key(index), chunk, List.of(header(index, count))));
        }
        return records;
    }

    String id() {
        return stage + "/" + origin;
    }

    byte[] key(int chunk) {
        return (id() + "#" + chunk).getBytes(UTF_8);
    }

    private Header header(int index, int count) {
        return new RecordHeader(
                HEADER,
                VersionedJson.bytes(VersionedJson.object()
                        .put("stage", stage.toString())
                        .put("reason", reason)
                        .put("keyspace", keyspace)
                        .put("table", table)
                        .put("origin", origin)
                        .put("time_ms", time.toEpochMilli())
                        .put("chunk", index)
                        .put("chunks", count)));
    }

    /** Null for a record that is no chunk, such as the tombstone of one. */
    public static @Nullable Chunk chunk(Headers headers) {
        Header header = headers.lastHeader(HEADER);
        if (header == null) {
            return null;
        }
        JsonNode json = VersionedJson.parse(header.value(), "parked record");
        Parked parked = new Parked(
                Stage.valueOf(json.required("stage").asText().toUpperCase(Locale.ROOT)),
                json.required("reason").asText(),
                json.required("keyspace").asText(),
                json.required("table").asText(),
                json.required("origin").asText(),
                Instant.ofEpochMilli(json.required("time_ms").asLong()));
        return new Chunk(
                parked, json.required("chunk").asInt(), json.required("chunks").asInt());
    }
}
