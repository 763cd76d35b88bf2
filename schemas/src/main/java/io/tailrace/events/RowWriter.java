package io.tailrace.events;

import static io.tailrace.events.encoding.SchemaParts.optional;
import static io.tailrace.events.encoding.SchemaParts.record;
import static io.tailrace.events.encoding.SchemaParts.required;
import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.encoding.AvroNames;
import io.tailrace.events.encoding.AvroOut;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.events.encoding.CqlValueWriter;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.events.encoding.KeyWriter;
import io.tailrace.events.encoding.Subject;
import io.tailrace.registry.SchemaRegistry;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Writes the row events of one table, under one definition, in Debezium's standard envelope. Not thread-safe. */
public final class RowWriter {
    private final EventSchemas.SourceWriter source;
    private final List<Column> columns;
    private final KeyWriter keys;
    private final int schemaId;
    private final AvroOut out = new AvroOut();

    /**
     * Registers the table's schema.
     *
     * @throws SchemaRejectedException if the registry refuses it; {@link #write} may throw this too, for the key
     */
    public RowWriter(SchemaRegistry registry, String prefix, String topic, TableDefinition table) {
        this.source = new EventSchemas.SourceWriter(prefix, table.name());
        this.columns = table.visibleColumns();
        this.keys = new KeyWriter(registry, topic, table, CqlParameters.ROW_EVENTS);
        this.schemaId =
                new Subject(registry, topic + "-value").register(table, definition -> schema(topic, definition));
    }

    public EncodedRecord write(RowEvent event, long rowVersion, long nowMillis) {
        RowImage row = event.after() != null ? event.after() : requireNonNull(event.before());
        byte[] value = out.write(schemaId, encoder -> {
            writeImage(encoder, event.before());
            writeImage(encoder, event.after());
            source.write(encoder, event.timestamp());
            encoder.writeLong(rowVersion);
            encoder.writeString(event.cause().label());
            encoder.writeString(operation(event));
            encoder.writeLong(nowMillis);
        });
        return new EncodedRecord(keyOf(row), value);
    }

    /** The key of the row's records. */
    public byte[] keyOf(RowImage row) {
        return keys.write(row.key(), row.clustering());
    }

    /** Throws a {@link RuntimeException} unless the bytes are a primary key of the table. It asks no registry. */
    public static void requireKey(TableDefinition table, RowImage row) {
        List<ByteString> clustering = row.clustering();
        if (row.key().components().size()
                        != table.columns(Column.Kind.PARTITION_KEY).size()
                || (clustering == null
                        ? table.columns(Column.Kind.STATIC).isEmpty()
                        : clustering.size()
                                != table.columns(Column.Kind.CLUSTERING).size())) {
            throw new IllegalArgumentException("a key has other parts than that of " + table.name());
        }
        new AvroOut().write(0, encoder -> {
            for (Column column : table.primaryKey()) {
                CqlValueWriter.writeNullable(encoder, column.type(), row.valueOf(column));
            }
        });
    }

    private static String operation(RowEvent event) {
        if (event.after() == null) {
            return "d";
        }
        if (event.before() != null) {
            return "u";
        }
        return event.cause() == Cause.SNAPSHOT ? "r" : "c";
    }

    private void writeImage(Encoder encoder, @Nullable RowImage image) throws IOException {
        encoder.writeIndex(image == null ? CqlValueWriter.NULL : CqlValueWriter.PRESENT);
        if (image != null) {
            for (Column column : columns) {
                CqlValueWriter.writeNullable(encoder, column.type(), image.valueOf(column));
            }
        }
    }

    private static Schema schema(String topic, TableDefinition table) {
        String namespace = AvroNames.namespaceOf(topic);
        List<Schema.Field> fields = table.visibleColumns().stream()
                .map(column ->
                        optional(AvroNames.of(column.name()), EventSchemas.valuesOf(column, namespace + ".value")))
                .toList();
        Schema row = record(namespace, "Value", fields);
        Schema envelope = record(
                namespace,
                "Envelope",
                optional("before", row),
                optional("after", row),
                required(
                        "source",
                        EventSchemas.source(
                                namespace,
                                required(CqlParameters.ROW_VERSION, Schema.Type.LONG),
                                required("cause", Schema.Type.STRING))),
                required("op", Schema.Type.STRING),
                required("ts_ms", Schema.Type.LONG));
        return EventSchemas.describe(envelope, table, CqlParameters.ROW_EVENTS);
    }
}
