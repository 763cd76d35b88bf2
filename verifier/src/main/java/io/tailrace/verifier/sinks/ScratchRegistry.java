package io.tailrace.verifier.sinks;

import io.tailrace.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/** Reads a registry, whose oldest key schemas decide how keys are spelt, and keeps what is registered to itself. */
final class ScratchRegistry implements SchemaRegistry {
    /** Far above the ids that a registry gives out. */
    private static final int FIRST_ID = Integer.MAX_VALUE - (1 << 20);

    private final SchemaRegistry real;
    private final List<Schema> own = new ArrayList<>();

    ScratchRegistry(SchemaRegistry real) {
        this.real = real;
    }

    @Override
    public int register(String subject, Schema schema) {
        // Through its text, as a sink gets it.
        own.add(new Schema.Parser().parse(schema.toString()));
        return FIRST_ID + own.size() - 1;
    }

    @Override
    public Schema schema(int id) {
        return id >= FIRST_ID ? own.get(id - FIRST_ID) : real.schema(id);
    }

    @Override
    public List<Integer> versions(String subject) {
        return real.versions(subject);
    }
}
