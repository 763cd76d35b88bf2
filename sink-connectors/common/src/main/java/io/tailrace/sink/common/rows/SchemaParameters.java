package io.tailrace.sink.common.rows;

import io.tailrace.events.encoding.CqlParameters;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the parameters of Connect schemas, where the schema and its map may both be null. */
public final class SchemaParameters {
    private SchemaParameters() {}

    public static @Nullable String get(@Nullable Schema schema, String name) {
        return schema == null || schema.parameters() == null
                ? null
                : schema.parameters().get(name);
    }

    public static String cqlName(Field field) {
        return Objects.requireNonNullElse(get(field.schema(), CqlParameters.NAME), field.name());
    }
}
