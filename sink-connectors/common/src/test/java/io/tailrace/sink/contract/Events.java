package io.tailrace.sink.contract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/** Makes the row events of one table under one definition. Declare the key's columns first. */
public final class Events {
    private static final Schema SOURCE = SchemaBuilder.struct()
            .field("row_version", Schema.INT64_SCHEMA)
            .field("ts_us", Schema.INT64_SCHEMA)
            .field("cause", Schema.STRING_SCHEMA)
            .build();

    private final String keyspace;
    private final String table;
    private final List<Schema> columns = new ArrayList<>();
    private int keySize;
    private String dropped;
    private String excluded;
    private String kind = "row";
    private String cause = "write";

    public Events(String keyspace, String table) {
        this.keyspace = keyspace;
        this.table = table;
    }

    public Events key(String name, String type) {
        return key(name, Cql.type(type), 1);
    }

    public Events key(String name, SchemaBuilder type, long definedAt) {
        return add(name, type, keySize++ == 0 ? "partition_key" : "clustering", definedAt);
    }

    public Events column(String name, String type) {
        return column(name, Cql.type(type), 1);
    }

    public Events column(String name, SchemaBuilder type, long definedAt) {
        return add(name, type, "regular", definedAt);
    }

    public Events dropped(String name, long time) {
        dropped = "{\"" + name + "\":" + time + "}";
        return this;
    }

    public Events excluded(String... names) {
        excluded = "[\"" + String.join("\",\"", names) + "\"]";
        return this;
    }

    public Events causedBy(String label) {
        cause = label;
        return this;
    }

    public Events asChanges() {
        kind = "change";
        return this;
    }

    public SinkRecord upsert(long version, Object... row) {
        return event(version, cause.equals("snapshot") ? "r" : "c", null, Arrays.asList(row));
    }

    public SinkRecord update(long version, List<?> before, List<?> after) {
        return event(version, "u", before, after);
    }

    /** @param before the key, and as many of the other columns as matter */
    public SinkRecord delete(long version, Object... before) {
        return event(version, "d", Arrays.asList(before), null);
    }

    public SinkRecord tombstone(long version, Object... key) {
        SinkRecord tombstone = record(version, Arrays.asList(key), null);
        tombstone.headers().addString("cause", cause);
        return tombstone;
    }

    /** The record as Unwrap leaves it with {@code add.fields=op}, in its {@code rewrite} or {@code tombstone} mode. */
    public static SinkRecord unwrapped(SinkRecord record, boolean rewrite) {
        Struct envelope = (Struct) record.value();
        boolean deleted = envelope == null || envelope.get("after") == null;
        if (deleted && !rewrite) {
            return withValue(record, null);
        }
        Struct row = envelope == null ? (Struct) record.key() : envelope.getStruct(deleted ? "before" : "after");
        SchemaBuilder schema = SchemaBuilder.struct()
                .name(row.schema().name())
                .parameters((envelope == null ? row : envelope).schema().parameters());
        row.schema().fields().forEach(field -> schema.field(field.name(), field.schema()));
        schema.field("__op", Schema.STRING_SCHEMA);
        if (rewrite) {
            schema.field("__deleted", Schema.STRING_SCHEMA);
        }
        Struct flat = new Struct(schema.build()).put("__op", envelope == null ? "d" : envelope.get("op"));
        row.schema().fields().forEach(field -> flat.put(field.name(), row.get(field)));
        return withValue(record, rewrite ? flat.put("__deleted", String.valueOf(deleted)) : flat);
    }

    private static SinkRecord withValue(SinkRecord record, Struct value) {
        return record.newRecord(
                record.topic(),
                0,
                record.keySchema(),
                record.key(),
                value == null ? null : value.schema(),
                value,
                null);
    }

    private Events add(String name, SchemaBuilder type, String columnKind, long definedAt) {
        columns.add(type.parameter("cql.name", name)
                .parameter("cql.kind", columnKind)
                .parameter("cql.defined_at", Long.toString(definedAt))
                .build());
        return this;
    }

    private SinkRecord event(long version, String op, List<?> before, List<?> after) {
        Schema value = struct(columns.size()).name("test.Value").optional().build();
        SchemaBuilder envelope = describe(SchemaBuilder.struct().name("test.Envelope"))
                .field("before", value)
                .field("after", value)
                .field("source", SOURCE)
                .field("op", Schema.STRING_SCHEMA);
        if (dropped != null) {
            envelope.parameter("cql.dropped", dropped);
        }
        if (excluded != null) {
            envelope.parameter("cql.excluded", excluded);
        }
        return record(
                version,
                after == null ? before : after,
                new Struct(envelope.build())
                        .put("before", Cql.value(value, before))
                        .put("after", Cql.value(value, after))
                        .put(
                                "source",
                                new Struct(SOURCE)
                                        .put("row_version", version)
                                        .put("ts_us", version)
                                        .put("cause", cause))
                        .put("op", op));
    }

    private SinkRecord record(long version, List<?> row, Struct envelope) {
        Schema keySchema = describe(struct(keySize).name("test.Key")).build();
        Object key = Cql.value(keySchema, row.subList(0, keySize));
        String topic = (kind.equals("row") ? "cdc-rows." : "cdc.") + keyspace + "." + table;
        SinkRecord record = new SinkRecord(
                topic, 0, keySchema, key, envelope == null ? null : envelope.schema(), envelope, version);
        record.headers().addString("row_version", Long.toString(version));
        return record;
    }

    private SchemaBuilder struct(int size) {
        SchemaBuilder struct = SchemaBuilder.struct();
        for (int i = 0; i < size; i++) {
            struct.field("escaped" + i, columns.get(i));
        }
        return struct;
    }

    private SchemaBuilder describe(SchemaBuilder schema) {
        return schema.parameter("cql.keyspace", keyspace)
                .parameter("cql.table", table)
                .parameter("cql.events", kind);
    }

    /** As a selection makes a delete of a row that exists. */
    public static SinkRecord deselected(SinkRecord delete) {
        delete.headers().addString("by_selection", "true");
        if (delete.value() == null) {
            delete.headers().addString("cause", "unselected");
        }
        return delete;
    }
}
