package io.tailrace.sink.common.rows;

import io.tailrace.avro.Undecodable;
import io.tailrace.events.encoding.CqlParameters;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads row events from Connect's records: envelopes, unwrapped rows, and the bare tombstones that compaction leaves. */
public final class SinkEventReader {
    public static final String NOT_A_ROW_EVENT =
            "it is not a row event. Read only <prefix>-rows topics, and set key.converter"
                    + " and value.converter to io.tailrace.avro.AvroConverter.";

    private static final int CACHED_SHAPES = 4096;

    private record Schemas(Schema key, @Nullable Schema value) {
        /** Far quicker than equals and hashCode, which go through all of a schema. */
        @SuppressWarnings("ReferenceEquality")
        boolean areSame(Schemas other) {
            return key == other.key && value == other.value;
        }
    }

    private final Cache<Schemas, RowShape> shapes = new LRUCache<>(CACHED_SHAPES);
    private Map.@Nullable Entry<Schemas, RowShape> last;

    private final Set<String> masked;

    public SinkEventReader() {
        this(Set.of());
    }

    /** @param masked the fields that a transform may have masked in a record's value */
    public SinkEventReader(Set<String> masked) {
        this.masked = masked;
    }

    /** Throws {@link RejectedRowException} for a record that is no row event. */
    public SinkEvent read(SinkRecord record) {
        refuseChangeEvent(record, record.keySchema());
        refuseChangeEvent(record, record.valueSchema());
        String damage = Undecodable.reason(record.keySchema());
        damage = damage != null ? damage : Undecodable.reason(record.valueSchema());
        if (damage != null) {
            throw new RejectedRowException(damage);
        }
        if (!(record.key() instanceof Struct key) || !(record.value() == null || record.value() instanceof Struct)) {
            throw new RejectedRowException(NOT_A_ROW_EVENT);
        }
        Struct value = (Struct) record.value();
        // Unwrapping may rewrite a bare tombstone as its key and a mark, which says no more than the tombstone.
        if (value != null && isNamed(value.schema(), ".Key") && isMarkedDeleted(value)) {
            value = null;
        }
        RowShape shape = shape(new Schemas(key.schema(), value == null ? null : value.schema()));
        Struct before = null;
        Struct after = null;
        if (value != null && isEnvelope(value.schema())) {
            before = (Struct) added(value, "before");
            after = value.getStruct("after");
        } else if (value != null && isMarkedDeleted(value)) {
            before = value;
        } else {
            after = value;
        }
        if (value != null && !masked.isEmpty() && !isEnvelope(value.schema())) {
            refuseMaskedKey(shape, key, value);
        }
        return new SinkEvent(record, shape, key, CanonicalJson.identity(key), version(record), before, after);
    }

    /** The target would show it in clear, as the row's address. */
    private void refuseMaskedKey(RowShape shape, Struct key, Struct row) {
        for (int i = 0; i < shape.key().size(); i++) {
            SourceColumn column = shape.key().get(i);
            if (masked.contains(column.field().name())
                    && !Objects.deepEquals(
                            row.get(column.field()),
                            key.get(key.schema().fields().get(i)))) {
                throw new RejectedRowException(
                                "it is part of the key, and cannot be masked. Leave the table out with topics.regex.")
                        .inColumn(column.name());
            }
        }
    }

    /** A record that {@link #read} rejects as a bare tombstone, if its key and its version are those of a row event. */
    public Optional<SinkEvent> readKey(SinkRecord record) {
        try {
            if (!(record.key() instanceof Struct key)) {
                return Optional.empty();
            }
            RowShape shape = shape(new Schemas(key.schema(), null));
            return Optional.of(
                    new SinkEvent(record, shape, key, CanonicalJson.identity(key), version(record), null, null));
        } catch (RejectedRowException e) {
            return Optional.empty();
        }
    }

    private RowShape shape(Schemas schemas) {
        if (last != null && last.getKey().areSame(schemas)) {
            return last.getValue();
        }
        RowShape shape = shapes.get(schemas);
        if (shape == null) {
            Schema key = schemas.key();
            Schema value = schemas.value();
            shape = value == null ? RowShape.ofKey(key) : RowShape.of(key, value, rowOf(value));
            if (shape.key().isEmpty() || shape.key().size() != key.fields().size()) {
                throw new RejectedRowException("its key and its row do not both hold the table's primary key. Remove"
                        + " the transform that changes them.");
            }
            shapes.put(schemas, shape);
        }
        last = Map.entry(schemas, shape);
        return shape;
    }

    private static Schema rowOf(Schema value) {
        if (!isEnvelope(value)) {
            return value;
        }
        Field after = value.field("after");
        if (after == null || after.schema().type() != Schema.Type.STRUCT) {
            throw new RejectedRowException("its envelope has no after field. Remove the transform that takes it out.");
        }
        return after.schema();
    }

    /** By name, since an unwrapped row may have a column called {@code after}. */
    static boolean isEnvelope(Schema value) {
        return isNamed(value, ".Envelope");
    }

    private static boolean isNamed(Schema schema, String ending) {
        return schema.name() != null && schema.name().endsWith(ending);
    }

    private static boolean isMarkedDeleted(Struct row) {
        return "true".equals(String.valueOf(added(row, "__deleted")));
    }

    public static String position(SinkRecord record) {
        return "offset " + record.originalKafkaOffset() + " of " + record.originalTopic() + "-"
                + record.originalKafkaPartition();
    }

    /** A change topic is wrong as a whole, so its records are neither set aside nor sent to the dead letter queue. */
    private static void refuseChangeEvent(SinkRecord record, @Nullable Schema schema) {
        if (CqlParameters.CHANGE_EVENTS.equals(SchemaParameters.get(schema, CqlParameters.EVENTS))) {
            if (record.originalTopic().contains("-rows.")) {
                throw new RejectedRowException("it is a change event, which does not belong in a row topic.");
            }
            throw new ConnectException(SubscriptionChecks.changeTopicAdvice(record.originalTopic()));
        }
    }

    private static long version(SinkRecord record) {
        try {
            return Long.parseLong(String.valueOf(detail(record, CqlParameters.ROW_VERSION)));
        } catch (NumberFormatException e) {
            throw new RejectedRowException("it has no number in a " + CqlParameters.ROW_VERSION
                    + " header. Keep headers when you copy or transform row topics.");
        }
    }

    /** What a record says of itself: in its envelope, in a header, or where an unwrapping transform put it. */
    static @Nullable String detail(SinkRecord record, String name) {
        Object found = added(added(record.value(), "source"), name);
        if (found != null) {
            return found.toString();
        }
        for (String spelling : List.of(name, "__" + name, "__source_" + name)) {
            found = found != null ? found : added(record.value(), spelling);
            found = found != null ? found : header(record, spelling);
        }
        return found == null ? null : found.toString();
    }

    /** The value of a field that is no column of the table. */
    private static @Nullable Object added(@Nullable Object value, String name) {
        if (!(value instanceof Struct struct)) {
            return null;
        }
        Field field = struct.schema().field(name);
        return field == null || SchemaParameters.get(field.schema(), CqlParameters.KIND) != null
                ? null
                : struct.get(field);
    }

    /** What its bytes have become depends on the worker's header.converter. */
    private static @Nullable Object header(SinkRecord record, String name) {
        Header header = record.headers().lastWithName(name);
        Object value = header == null ? null : header.value();
        return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : value;
    }
}
