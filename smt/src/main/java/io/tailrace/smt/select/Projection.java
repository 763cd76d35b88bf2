package io.tailrace.smt.select;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes the structs of one schema into those that the sink gets. */
final class Projection {
    private final List<Field> kept;
    private final boolean[] isHashed;
    private final @Nullable Hasher hasher;
    private final boolean changes;
    final Schema schema;

    /** @param from of a row or a key */
    Projection(Schema from, TableRules rules, @Nullable Hasher hasher) {
        Set<Field> excluded = rules.excludedIn(from);
        Set<Field> hashed = rules.hashedIn(from);
        this.kept = from.fields().stream()
                .filter(field -> !excluded.contains(field))
                .toList();
        this.isHashed = new boolean[from.fields().size()];
        hashed.forEach(field -> isHashed[field.index()] = true);
        this.hasher = hasher;
        this.changes = !excluded.isEmpty() || !hashed.isEmpty();
        SchemaBuilder builder = like(from);
        kept.forEach(field -> builder.field(field.name(), field.schema()));
        this.schema = changes ? builder.build() : from;
    }

    /** A struct without fields yet. */
    static SchemaBuilder like(Schema struct) {
        SchemaBuilder builder = SchemaBuilder.struct()
                .name(struct.name())
                .version(struct.version())
                .doc(struct.doc());
        if (struct.parameters() != null) {
            builder.parameters(struct.parameters());
        }
        return struct.isOptional() ? builder.optional() : builder;
    }

    boolean changes() {
        return changes;
    }

    @Nullable
    Struct of(@Nullable Struct given) {
        if (given == null || !changes) {
            return given;
        }
        Struct result = new Struct(schema);
        for (int i = 0; i < kept.size(); i++) {
            Field field = kept.get(i);
            Object value = given.get(field);
            result.put(
                    schema.fields().get(i),
                    isHashed[field.index()] ? requireNonNull(hasher).hash(field.schema(), value) : value);
        }
        return result;
    }
}
