package io.tailrace.smt;

import io.tailrace.events.encoding.CqlParameters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Puts fields together as a struct or, without schemas, a map. Alike rows share one schema, for the sinks' caches. */
final class RowSchemas {

    private static final int CACHED_SHAPES = 1024;

    private record Shape(Schema origin, List<String> names) {}

    private final Cache<Shape, Schema> schemas = new LRUCache<>(CACHED_SHAPES);

    /**
     * @param origin the envelope or key that the fields were taken from. The result has its schema parameters.
     * @param model gives the result its name
     */
    ConnectData build(ConnectData origin, ConnectData model, Map<String, ConnectData> fields) {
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
                        CqlParameters.COLUMNS,
                        model.schema().fields().stream().map(Field::name).collect(Collectors.joining(",")));
            }
            fields.forEach((name, field) -> builder.field(name, field.schema()));
            schema = builder.build();
            schemas.put(shape, schema);
        }
        return ConnectData.struct(schema, fields);
    }
}
