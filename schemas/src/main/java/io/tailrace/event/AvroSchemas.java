package io.tailrace.event;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;

/** Small parts of which the event schemas are built. */
final class AvroSchemas {
    static final String CONNECT_NAME = "connect.name";
    static final String CONNECT_PARAMETERS = "connect.parameters";

    private AvroSchemas() {}

    static Schema nullable(Schema schema) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), schema);
    }

    static Schema.Field required(String name, Schema.Type type) {
        return required(name, Schema.create(type));
    }

    static Schema.Field required(String name, Schema schema) {
        return new Schema.Field(name, schema);
    }

    static Schema.Field optional(String name, Schema.Type type) {
        return optional(name, Schema.create(type));
    }

    static Schema.Field optional(String name, Schema schema) {
        return new Schema.Field(name, nullable(schema), null, JsonProperties.NULL_VALUE);
    }

    static Schema record(String namespace, String name, Schema.Field... fields) {
        return record(namespace, name, List.of(fields));
    }

    static Schema record(String namespace, String name, List<Schema.Field> fields) {
        return Schema.createRecord(name, null, namespace, false, fields);
    }

    /** Adds what Connect converters turn into schema parameters. */
    static Schema withParameters(Schema schema, Map<String, String> parameters) {
        schema.addProp(CONNECT_PARAMETERS, new TreeMap<>(parameters));
        return schema;
    }
}
