package io.tailrace.smt;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.smt.DeleteHandling.Form;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/** Builds the outgoing record: its added and dropped fields, and its headers. The incoming one is never changed. */
final class RecordBuilder {
    private static final String DELETED = "__deleted";

    private record Shape(Schema origin, List<String> names) {}

    /** Alike rows share one schema, for the sinks' caches. */
    private final Cache<Shape, Schema> schemas = new LRUCache<>(1024);

    private final Warnings warnings;
    private final List<FieldReference> addedFields;
    private final List<FieldReference> addedHeaders;
    private final boolean marksRows;
    private final boolean replacesNulls;
    private final @Nullable String dropHeader;
    private final boolean dropsFromKey;
    private final boolean dropsOnlyOptional;

    RecordBuilder(UnwrapConfig config, Warnings warnings) {
        this.warnings = warnings;
        addedFields = config.addedFields();
        addedHeaders = config.addedHeaders();
        marksRows = config.deleteHandling().form() == Form.MARKED_ROW;
        replacesNulls = config.getBoolean(UnwrapConfig.REPLACE_NULL);
        dropHeader = config.getString(UnwrapConfig.DROP_FIELDS_HEADER);
        dropsFromKey = config.getBoolean(UnwrapConfig.DROP_FIELDS_FROM_KEY);
        dropsOnlyOptional = config.getBoolean(UnwrapConfig.DROP_ONLY_OPTIONAL);
    }

    /** @param image the part of the record that the columns come from. They are used up. */
    ConnectData row(
            ConnectRecord<?> record,
            ConnectData envelope,
            ConnectData image,
            Map<String, ConnectData> columns,
            boolean isDelete) {
        if (replacesNulls) {
            columns.replaceAll((name, column) -> column.orDefault());
        }
        if (marksRows) {
            add(record, columns, DELETED, new ConnectData(Schema.OPTIONAL_STRING_SCHEMA, String.valueOf(isDelete)));
        }
        for (FieldReference reference : addedFields) {
            ConnectData field = find(record, envelope, reference);
            if (field != null) {
                add(record, columns, reference.name(), field);
            }
        }
        drop(record, columns);
        return struct(record.value() == null ? image : envelope, image, columns);
    }

    /** A null that still has the schema of the columns. */
    ConnectData noRow(ConnectData envelope, ConnectData image, Map<String, ConnectData> columns) {
        return new ConnectData(struct(envelope, image, columns).schema(), null).asMetadata();
    }

    <R extends ConnectRecord<R>> R record(R record, ConnectData envelope, String topic, ConnectData value) {
        ConnectData key = ConnectData.keyOf(record);
        if (dropsFromKey && key.hasFields()) {
            Map<String, ConnectData> fields = key.fields();
            key = drop(record, fields) ? struct(key, key, fields) : key;
        }
        R result = record.newRecord(
                topic,
                record.kafkaPartition(),
                key.schema(),
                key.value(),
                value.schema(),
                value.value(),
                record.timestamp(),
                record.headers().duplicate());
        for (FieldReference reference : addedHeaders) {
            ConnectData header = find(record, envelope, reference);
            if (header != null) {
                result.headers().add(reference.name(), header.value(), header.schema());
            }
        }
        return result;
    }

    private @Nullable ConnectData find(ConnectRecord<?> record, ConnectData envelope, FieldReference reference) {
        ConnectData field = reference.in(envelope);
        if (field == null && record.value() != null) {
            warnings.once("The events of " + record.topic() + " have no field " + reference.field() + ", so "
                    + reference.name() + " is not added. Correct add.fields or add.headers.");
        }
        return field;
    }

    private static void add(ConnectRecord<?> record, Map<String, ConnectData> columns, String name, ConnectData field) {
        if (columns.putIfAbsent(name, field) != null) {
            throw new DataException("Cannot add " + name + " to a row of " + record.topic()
                    + ", which has a field of that name. "
                    + (name.equals(DELETED)
                            ? "Choose a delete mode that does not rewrite."
                            : "Change add.fields.prefix, or rename it in add.fields with field:name."));
        }
    }

    /** Returns whether any field was removed. */
    private boolean drop(ConnectRecord<?> record, Map<String, ConnectData> fields) {
        Header header = dropHeader == null ? null : record.headers().lastWithName(dropHeader);
        if (header == null || header.value() == null) {
            return false;
        }
        if (!(header.value() instanceof Collection<?> names)) {
            throw new DataException("The header " + dropHeader + " on a record of " + record.topic()
                    + " is not a list. Write it as [\"a\",\"b\"], or change " + UnwrapConfig.DROP_FIELDS_HEADER + ".");
        }
        return fields.entrySet().removeIf(field -> {
            Schema schema = field.getValue().schema();
            return names.contains(field.getKey()) && (!dropsOnlyOptional || schema == null || schema.isOptional());
        });
    }

    /**
     * Puts fields together as a struct or, without schemas, a map.
     *
     * @param origin the envelope or key that the fields were taken from. The result has its schema parameters.
     * @param model gives the result its name
     */
    private ConnectData struct(ConnectData origin, ConnectData model, Map<String, ConnectData> fields) {
        if (origin.schema() == null || model.schema() == null) {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            fields.forEach((name, field) -> map.put(name, field.value()));
            return new ConnectData(null, map);
        }
        Shape shape = new Shape(origin.schema(), List.copyOf(fields.keySet()));
        Schema schema = schemas.get(shape);
        if (schema == null) {
            SchemaBuilder builder = SchemaBuilder.struct()
                    .name(model.schema().name())
                    .version(model.schema().version())
                    .doc(model.schema().doc())
                    .parameters(origin.parameters())
                    .parameters(model.parameters());
            if (origin.has("after") && origin.parameters().containsKey(CqlParameters.TABLE)) {
                // It outlasts a later transform that removes columns, so a sink can tell whether that has found them.
                builder.parameter(
                        CqlParameters.COLUMNS, String.join(",", model.fields().keySet()));
            }
            fields.forEach((name, field) -> builder.field(name, field.schema()));
            schema = builder.build();
            schemas.put(shape, schema);
        }
        return ConnectData.struct(schema, fields);
    }
}
