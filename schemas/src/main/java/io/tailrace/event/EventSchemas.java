package io.tailrace.event;

import static io.tailrace.event.AvroSchemas.record;
import static io.tailrace.event.AvroSchemas.required;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.avro.CqlParameters;
import io.tailrace.core.Column;
import io.tailrace.core.DroppedColumn;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.TableName;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.topic.TopicNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** What the schemas of both kinds of event share: their version, the table's definition, and how they are registered. */
final class EventSchemas {
    /** The layout of the records. Readers follow it field by field, so any change to it needs a new number. */
    private static final int FORMAT = 1;

    private static final String FORMAT_PROPERTY = "tailrace.format";
    private static final String DEFINITION_PROPERTY = "tailrace.definition";

    static final String CONNECTOR = "tailrace";
    static final String RELEASE =
            Objects.requireNonNullElse(EventSchemas.class.getPackage().getImplementationVersion(), "unpackaged");

    private EventSchemas() {}

    /** Marks a key or an envelope as belonging to the table. */
    static Schema describe(Schema schema, TableDefinition table, String events) {
        Map<String, String> parameters = new HashMap<>(Map.of(
                CqlParameters.KEYSPACE, table.name().keyspace(),
                CqlParameters.TABLE, table.name().table(),
                CqlParameters.EVENTS, events));
        ObjectNode dropped = JsonNodeFactory.instance.objectNode();
        table.dropped().forEach(column -> dropped.put(column.name(), column.definedAt()));
        table.columns().forEach(column -> dropped.remove(column.name()));
        if (!dropped.isEmpty()) {
            parameters.put(CqlParameters.DROPPED, dropped.toString());
        }
        schema.addProp(AvroSchemas.CONNECT_NAME, schema.getFullName());
        schema.addProp(FORMAT_PROPERTY, FORMAT);
        schema.addProp(DEFINITION_PROPERTY, DefinitionJson.toJson(table).toString());
        return AvroSchemas.withParameters(schema, parameters);
    }

    /** @throws IllegalArgumentException if the schema is not one of ours, or of a later release */
    static TableDefinition definitionOf(Schema schema) {
        Object format = schema.getObjectProp(FORMAT_PROPERTY);
        if (format == null) {
            throw new IllegalArgumentException("the schema " + schema.getFullName()
                    + " was not written by Tailrace; keep other producers off its topics");
        }
        if (!format.equals(FORMAT)) {
            throw new IllegalArgumentException("the schema " + schema.getFullName() + " has event format " + format
                    + ", and this release reads " + FORMAT + "; upgrade Tailrace");
        }
        return DefinitionJson.parse(schema.getProp(DEFINITION_PROPERTY));
    }

    /** The schema of a column's values, with what sinks need to know of the column. */
    static Schema valuesOf(Column column, String namespace) {
        return ValueSchemas.of(
                column.type(),
                pathOf(column, namespace),
                Map.of(
                        CqlParameters.NAME, column.name(),
                        CqlParameters.KIND, column.kind().label(),
                        CqlParameters.DEFINED_AT, Long.toString(column.definedAt())));
    }

    static String pathOf(Column column, String namespace) {
        return namespace + "." + AvroNames.of(column.name());
    }

    /** The {@code source} record: Debezium's common fields, then the given ones. */
    static Schema source(String namespace, Schema.Field... more) {
        List<Schema.Field> fields = new ArrayList<>(List.of(
                required("version", Schema.Type.STRING),
                required("connector", Schema.Type.STRING),
                required("name", Schema.Type.STRING),
                required("ts_ms", Schema.Type.LONG),
                required("ts_us", Schema.Type.LONG),
                required("keyspace", Schema.Type.STRING),
                required("table", Schema.Type.STRING)));
        fields.addAll(List.of(more));
        return record(namespace, "Source", fields);
    }

    /** Writes the fields that every source starts with, for the events of one table. */
    static final class SourceWriter {
        private final byte[] beforeTime;
        private final byte[] afterTime;

        SourceWriter(String prefix, TableName table) {
            beforeTime = AvroOut.strings(RELEASE, CONNECTOR, prefix);
            afterTime = AvroOut.strings(table.keyspace(), table.table());
        }

        void write(Encoder out, long timestamp) throws IOException {
            out.writeFixed(beforeTime);
            out.writeLong(Math.floorDiv(timestamp, 1000));
            out.writeLong(timestamp);
            out.writeFixed(afterTime);
        }
    }

    /** Returns its timestamp, in microseconds. */
    static long skipSource(Decoder in) throws IOException {
        in.skipString();
        in.skipString();
        in.skipString();
        in.readLong();
        long timestamp = in.readLong();
        in.skipString();
        in.skipString();
        return timestamp;
    }

    /**
     * Registers the table's envelope. A column that was dropped and added again with another type is a legal change in
     * two steps, though not in one; if the registry never saw the step between, it is shown that first.
     */
    static int register(
            SchemaRegistry registry, String topic, TableDefinition table, Function<TableDefinition, Schema> envelope) {
        String subject = topic + "-value";
        try {
            return registry.register(subject, envelope.apply(table));
        } catch (SchemaRejectedException rejected) {
            Set<String> everDropped =
                    table.dropped().stream().map(DroppedColumn::name).collect(Collectors.toSet());
            List<Column> kept = table.columns().stream()
                    .filter(column -> !everDropped.contains(column.name()))
                    .toList();
            if (kept.size() == table.columns().size()) {
                throw followsAnotherTable(registry, subject, table)
                        ? madeAgain(topic, table, "with other types")
                        : rejected;
            }
            Schema between = envelope.apply(new TableDefinition(
                    table.name(),
                    table.id(),
                    kept,
                    table.dropped(),
                    table.excluded(),
                    table.gcGraceSeconds(),
                    table.definedAt()));
            // Unique, or the registry would answer with an old version instead of making it the latest.
            between.addProp("tailrace.bridge", registry.versions(subject).size());
            registry.register(subject, between);
            return registry.register(subject, envelope.apply(table));
        }
    }

    private static boolean followsAnotherTable(SchemaRegistry registry, String subject, TableDefinition table) {
        List<Integer> ids = registry.versions(subject);
        Schema latest = ids.isEmpty() ? null : registry.schema(ids.get(ids.size() - 1));
        return latest != null
                && latest.getProp(DEFINITION_PROPERTY) != null
                && !definitionOf(latest).id().equals(table.id());
    }

    static SchemaRejectedException madeAgain(String topic, TableDefinition table, String how) {
        TopicNames names = new TopicNames(topic.replaceFirst("(-rows)?\\..*", ""));
        String subjects = Stream.of(
                        names.changes(table.name().keyspace(), table.name().table()),
                        names.rows(table.name().keyspace(), table.name().table()))
                .map(name -> name + "-key, " + name + "-value")
                .collect(Collectors.joining(", "));
        return new SchemaRejectedException(table.name() + " was made again " + how
                + ", which readers of its topics cannot follow. Remove the old table from the sinks, delete its row topic and the registry's subjects "
                + subjects + ", and run tailrace parked replay --table " + table.name() + ".");
    }
}
