package io.tailrace.smt;

import io.tailrace.events.encoding.CqlParameters;
import java.util.Objects;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Tells the tombstone that follows a delete from a bare one, which compaction has left as the delete's only trace. When
 * in doubt, as after a restart between the two, it is bare: a delete may be repeated, but is never lost.
 */
final class Tombstones {
    private static final int REMEMBERED_PARTITIONS = 16_384;

    private static final Schema SOURCE = SchemaBuilder.struct()
            .field("keyspace", Schema.OPTIONAL_STRING_SCHEMA)
            .field("table", Schema.OPTIONAL_STRING_SCHEMA)
            .field(CqlParameters.ROW_VERSION, Schema.OPTIONAL_INT64_SCHEMA)
            .field(CqlParameters.CAUSE, Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    private static final Schema ENVELOPE = SchemaBuilder.struct()
            .field("op", Schema.STRING_SCHEMA)
            .field("source", SOURCE)
            .build();

    /** @param topic where the delete was routed, or null if it was filtered out */
    record Delete(
            @Nullable Object key,
            @Nullable String version,
            @Nullable String topic) {}

    private record Partition(String topic, @Nullable Integer number) {}

    private final Cache<Partition, Delete> lastDeletes = new LRUCache<>(REMEMBERED_PARTITIONS);

    void remember(ConnectRecord<?> delete, @Nullable String topic) {
        lastDeletes.put(partition(delete), new Delete(delete.key(), version(delete), topic));
    }

    /** Null if the tombstone is bare. */
    @Nullable
    Delete deleteBefore(ConnectRecord<?> tombstone) {
        Delete last = lastDeletes.get(partition(tombstone));
        return last != null
                        && Objects.equals(last.version(), version(tombstone))
                        && Objects.deepEquals(last.key(), tombstone.key())
                ? last
                : null;
    }

    /** As much of the delete's envelope as its key and headers tell. */
    static ConnectData envelope(ConnectRecord<?> tombstone) {
        ConnectData key = ConnectData.keyOf(tombstone);
        String version = version(tombstone);
        Struct source = new Struct(SOURCE)
                .put("keyspace", key.parameters().get(CqlParameters.KEYSPACE))
                .put("table", key.parameters().get(CqlParameters.TABLE))
                .put(CqlParameters.CAUSE, ConnectData.header(tombstone, CqlParameters.CAUSE));
        try {
            source.put(CqlParameters.ROW_VERSION, version == null ? null : Long.valueOf(version));
        } catch (NumberFormatException e) {
            throw new DataException("A tombstone of " + tombstone.topic() + " has no number in its "
                    + CqlParameters.ROW_VERSION + " header. Keep headers as they are when you copy row topics.");
        }
        return new ConnectData(ENVELOPE, new Struct(ENVELOPE).put("op", "d").put("source", source));
    }

    private static Partition partition(ConnectRecord<?> record) {
        return new Partition(record.topic(), record.kafkaPartition());
    }

    private static @Nullable String version(ConnectRecord<?> record) {
        return ConnectData.header(record, CqlParameters.ROW_VERSION);
    }
}
