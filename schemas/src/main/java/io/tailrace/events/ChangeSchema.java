package io.tailrace.events;

import static io.tailrace.events.encoding.SchemaParts.optional;
import static io.tailrace.events.encoding.SchemaParts.record;
import static io.tailrace.events.encoding.SchemaParts.required;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.encoding.AvroNames;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.events.encoding.ValueSchemas;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/** The envelope of a table's change events. {@link ChangeWriter} and {@link ChangeReader} follow it field by field. */
final class ChangeSchema {
    static final String ROW = "row";
    static final String STATIC = "static";
    static final String RANGE = "range";
    static final String PARTITION = "partition";

    static final String INCLUSIVE = "INCL";
    static final String EXCLUSIVE = "EXCL";

    static final long MICROS_PER_SECOND = 1_000_000;

    private ChangeSchema() {}

    static Schema of(String topic, TableDefinition table) {
        String namespace = AvroNames.namespaceOf(topic);
        Schema envelope = record(
                namespace,
                "Envelope",
                required("op", Schema.Type.STRING),
                required("scope", Schema.Type.STRING),
                required("ts_ms", Schema.Type.LONG),
                required(
                        "source",
                        EventSchemas.source(
                                namespace,
                                required("snapshot", Schema.Type.STRING),
                                required("cluster", Schema.Type.STRING),
                                required("node", Schema.Type.STRING),
                                required("file", Schema.Type.STRING),
                                required("pos", Schema.Type.LONG),
                                required("generation", Schema.Type.LONG))),
                optional("marker", record(namespace, "Marker", lifetime())),
                optional(
                        "deletion",
                        record(
                                namespace,
                                "Deletion",
                                required("timestamp", Schema.Type.LONG),
                                required("deletion_ts", Schema.Type.LONG))),
                optional("after", after(namespace, table)),
                optional("other_cells", Schema.Type.BYTES));
        return EventSchemas.describe(envelope, table, CqlParameters.CHANGE_EVENTS);
    }

    private static Schema after(String namespace, TableDefinition table) {
        List<Schema.Field> fields = new ArrayList<>();
        for (Column column : table.visibleColumns()) {
            fields.add(optional(AvroNames.of(column.name()), cell(column, namespace + ".after")));
        }
        Schema value = record(
                namespace,
                "BoundValue",
                required("name", Schema.Type.STRING),
                required("value", Schema.Type.STRING),
                required("type", Schema.Type.STRING),
                required("raw", Schema.Type.BYTES));
        Schema bound = record(
                namespace,
                "Bound",
                required("method", Schema.Type.STRING),
                required("values", Schema.createArray(value)));
        fields.add(optional("_range_start", bound));
        fields.add(optional("_range_end", bound));
        return record(namespace, "After", fields);
    }

    private static Schema cell(Column column, String namespace) {
        String path = EventSchemas.pathOf(column, namespace);
        List<Schema.Field> fields = new ArrayList<>(List.of(
                optional("value", EventSchemas.valuesOf(column, namespace)),
                optional("deletion_ts", Schema.Type.LONG),
                required("set", Schema.Type.BOOLEAN),
                optional("timestamp", Schema.Type.LONG)));
        if (column.type().isMultiCell()) {
            List<Schema.Field> element = new ArrayList<>(List.of(
                    optional(
                            "path",
                            ValueSchemas.of(
                                    column.type().pathType(), EventSchemas.pathOf(column, namespace + "_path"))),
                    optional("raw_path", Schema.Type.BYTES),
                    required("raw", Schema.Type.BYTES)));
            element.addAll(lifetime());
            fields.add(required("elements", Schema.createArray(record(path, "Element", element))));
        } else if (column.type() == NativeType.COUNTER) {
            Schema shard = record(
                    path,
                    "Shard",
                    required("id", Schema.Type.BYTES),
                    required("clock", Schema.Type.LONG),
                    required("count", Schema.Type.LONG),
                    required("timestamp", Schema.Type.LONG));
            fields.add(required("shards", Schema.createArray(shard)));
        } else {
            fields.add(optional("ttl", Schema.Type.INT));
            fields.add(optional("raw", Schema.Type.BYTES));
        }
        return record(path, "Cell", fields);
    }

    private static List<Schema.Field> lifetime() {
        return List.of(
                required("timestamp", Schema.Type.LONG),
                optional("ttl", Schema.Type.INT),
                optional("deletion_ts", Schema.Type.LONG));
    }
}
