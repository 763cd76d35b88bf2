package io.tailrace.events.encoding;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;

/** Small parts of which the event schemas are built. */
public final class SchemaParts {
    static final String CONNECT_NAME = "connect.name";
    static final String CONNECT_PARAMETERS = "connect.parameters";

    private SchemaParts() {}

    static Schema nullable(Schema schema) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), schema);
    }

    public static Schema.Field required(String name, Schema.Type type) {
        return required(name, Schema.create(type));
    }

    public static Schema.Field required(String name, Schema schema) {
        return new Schema.Field(name, schema);
    }

    public static Schema.Field optional(String name, Schema.Type type) {
        return optional(name, Schema.create(type));
    }

    public static Schema.Field optional(String name, Schema schema) {
        return new Schema.Field(name, nullable(schema), null, JsonProperties.NULL_VALUE);
    }

    public static Schema record(String namespace, String name, Schema.Field... fields) {
        return record(namespace, name, List.of(fields));
    }

    public static Schema record(String namespace, String name, List<Schema.Field> fields) {
        return Schema.createRecord(name, null, namespace, false, fields);
    }

    /** Adds what Connect converters turn into schema parameters. */
    static Schema withParameters(Schema schema, Map<String, String> parameters) {
        schema.addProp(CONNECT_PARAMETERS, new TreeMap<>(parameters));
        return schema;
    }
}
