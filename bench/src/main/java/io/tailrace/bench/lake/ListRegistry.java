package io.tailrace.bench.lake;

import io.tailrace.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/** A schema registry in memory, for one table that never changes. */
final class ListRegistry implements SchemaRegistry {
    private final List<Schema> schemas = new ArrayList<>();

    @Override
    public int register(String subject, Schema schema) {
        // Through its text, as a sink gets it.
        schemas.add(new Schema.Parser().parse(schema.toString()));
        return schemas.size();
    }

    @Override
    public Schema schema(int id) {
        return schemas.get(id - 1);
    }

    @Override
    public List<Integer> versions(String subject) {
        return List.of();
    }
}
