package io.tailrace.events.encoding;

import static io.tailrace.events.encoding.SchemaParts.record;
import static io.tailrace.events.encoding.SchemaParts.required;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** What the schemas of both kinds of event share: their version, and the table's definition. */
public final class EventSchemas {
    /** The layout of the records. Readers follow it field by field, so any change to it needs a new number. */
    private static final int FORMAT = 1;

    private static final String FORMAT_PROPERTY = "tailrace.format";
    private static final String DEFINITION_PROPERTY = "tailrace.definition";

    static final String CONNECTOR = "tailrace";
    static final String RELEASE =
            Objects.requireNonNullElse(EventSchemas.class.getPackage().getImplementationVersion(), "unpackaged");

    private EventSchemas() {}

    /** Marks a key or an envelope as belonging to the table. */
    public static Schema describe(Schema schema, TableDefinition table, String events) {
        Map<String, String> parameters = new HashMap<>(Map.of(
                CqlParameters.KEYSPACE, table.name().keyspace(),
                CqlParameters.TABLE, table.name().table(),
                CqlParameters.TABLE_ID, table.id().toString(),
                CqlParameters.EVENTS, events));
        ObjectNode dropped = JsonNodeFactory.instance.objectNode();
        table.dropped().forEach(column -> dropped.put(column.name(), column.definedAt()));
        table.columns().forEach(column -> dropped.remove(column.name()));
        if (!dropped.isEmpty()) {
            parameters.put(CqlParameters.DROPPED, dropped.toString());
        }
        ArrayNode excluded = JsonNodeFactory.instance.arrayNode();
        Set<String> keys = table.primaryKey().stream().map(Column::name).collect(Collectors.toSet());
        table.excluded().stream().filter(name -> !keys.contains(name)).forEach(excluded::add);
        if (!excluded.isEmpty()) {
            parameters.put(CqlParameters.EXCLUDED, excluded.toString());
        }
        schema.addProp(SchemaParts.CONNECT_NAME, schema.getFullName());
        schema.addProp(FORMAT_PROPERTY, FORMAT);
        schema.addProp(DEFINITION_PROPERTY, DefinitionJson.toJson(table).toString());
        return SchemaParts.withParameters(schema, parameters);
    }

    public static boolean isOurs(Schema schema) {
        return schema.getObjectProp(FORMAT_PROPERTY) != null;
    }

    /** Whether its writer gave a table that was made again the key schemas of the one before it. */
    static boolean sharesKeys(Schema schema) {
        return !(schema.getObjectProp(SchemaParts.CONNECT_PARAMETERS) instanceof Map<?, ?> parameters
                && parameters.containsKey(CqlParameters.TABLE_ID));
    }

    /** @throws IllegalArgumentException if the schema is not one of ours, or of a later release */
    public static TableDefinition definitionOf(Schema schema) {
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
    public static Schema valuesOf(Column column, String namespace) {
        return ValueSchemas.of(
                column.type(),
                pathOf(column, namespace),
                Map.of(
                        CqlParameters.NAME, column.name(),
                        CqlParameters.KIND, column.kind().label(),
                        CqlParameters.DEFINED_AT, Long.toString(column.definedAt())));
    }

    public static String pathOf(Column column, String namespace) {
        return namespace + "." + AvroNames.of(column.name());
    }

    /** The {@code source} record: Debezium's common fields, then the given ones. */
    public static Schema source(String namespace, Schema.Field... more) {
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
    public static final class SourceWriter {
        private final byte[] beforeTime;
        private final byte[] afterTime;

        public SourceWriter(String prefix, TableName table) {
            beforeTime = AvroOut.strings(RELEASE, CONNECTOR, prefix);
            afterTime = AvroOut.strings(table.keyspace(), table.table());
        }

        public void write(Encoder out, long timestamp) throws IOException {
            out.writeFixed(beforeTime);
            out.writeLong(Math.floorDiv(timestamp, 1000));
            out.writeLong(timestamp);
            out.writeFixed(afterTime);
        }
    }

    /** Returns its timestamp, in microseconds. */
    public static long skipSource(Decoder in) throws IOException {
        in.skipString();
        in.skipString();
        in.skipString();
        in.readLong();
        long timestamp = in.readLong();
        in.skipString();
        in.skipString();
        return timestamp;
    }
}
