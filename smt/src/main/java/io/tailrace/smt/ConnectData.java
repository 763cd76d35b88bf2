package io.tailrace.smt;

import io.tailrace.events.encoding.CqlParameters;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/** A Connect value with its schema, if it has one. It reads structs and schemaless maps alike. */
record ConnectData(@Nullable Schema schema, @Nullable Object value) {
    static final ConnectData NULL = new ConnectData(null, null);

    static ConnectData keyOf(ConnectRecord<?> record) {
        return new ConnectData(record.keySchema(), record.key());
    }

    static ConnectData valueOf(ConnectRecord<?> record) {
        return new ConnectData(record.valueSchema(), record.value());
    }

    /** As text, whatever the worker's header converter has made of it. */
    static @Nullable String header(ConnectRecord<?> record, String name) {
        Header header = record.headers().lastWithName(name);
        if (header == null || header.value() == null) {
            return null;
        }
        return header.value() instanceof byte[] bytes
                ? new String(bytes, StandardCharsets.UTF_8)
                : header.value().toString();
    }

    boolean isNull() {
        return value == null;
    }

    boolean hasFields() {
        return value instanceof Struct || (schema == null && value instanceof Map);
    }

    boolean has(String name) {
        return schema == null
                ? value instanceof Map<?, ?> map && map.containsKey(name)
                : schema.type() == Schema.Type.STRUCT && schema.field(name) != null;
    }

    /** A null if there is no such field. A field's default never stands in for its value. */
    ConnectData get(String name) {
        if (!has(name)) {
            return NULL;
        }
        return schema == null
                ? new ConnectData(null, value instanceof Map<?, ?> map ? map.get(name) : null)
                : new ConnectData(
                        schema.field(name).schema(),
                        value instanceof Struct struct ? struct.getWithoutDefault(name) : null);
    }

    String text(String name) {
        Object field = get(name).value();
        return field == null ? "" : field.toString();
    }

    /** In order, in a map that the caller may change. */
    Map<String, ConnectData> fields() {
        Map<String, ConnectData> fields = new LinkedHashMap<>();
        if (value instanceof Struct struct) {
            for (Field field : struct.schema().fields()) {
                fields.put(field.name(), new ConnectData(field.schema(), struct.getWithoutDefault(field.name())));
            }
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((name, field) -> fields.put(String.valueOf(name), new ConnectData(null, field)));
        }
        return fields;
    }

    Map<String, String> parameters() {
        return schema == null || schema.parameters() == null ? Map.of() : schema.parameters();
    }

    ConnectData orDefault() {
        return value == null && schema != null ? new ConnectData(schema, schema.defaultValue()) : this;
    }

    /** Fit to stand beside a row's columns: it may be null, and no sink takes it for a column. */
    ConnectData asMetadata() {
        if (schema == null) {
            return this;
        }
        Map<String, String> parameters = new LinkedHashMap<>(parameters());
        parameters.remove(CqlParameters.KIND);
        Schema.Type type = schema.type();
        Schema optional = new ConnectSchema(
                type,
                true,
                null,
                schema.name(),
                schema.version(),
                schema.doc(),
                parameters.isEmpty() ? null : parameters,
                type == Schema.Type.STRUCT ? schema.fields() : null,
                type == Schema.Type.MAP ? schema.keySchema() : null,
                type == Schema.Type.MAP || type == Schema.Type.ARRAY ? schema.valueSchema() : null);
        return value instanceof Struct ? struct(optional, fields()) : new ConnectData(optional, value);
    }

    static ConnectData struct(Schema schema, Map<String, ConnectData> fields) {
        Struct struct = new Struct(schema);
        fields.forEach((name, field) -> {
            if (!field.isNull()) {
                struct.put(name, field.value());
            }
        });
        return new ConnectData(schema, struct);
    }

    /** Row values never reach a log. */
    @Override
    public String toString() {
        return "Data(" + schema + ")";
    }
}
