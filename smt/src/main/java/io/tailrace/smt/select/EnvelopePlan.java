package io.tailrace.smt.select;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.smt.where.Labels;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** What a selection does to the envelopes of one schema. */
final class EnvelopePlan {
    static final String BEFORE = "before";
    static final String AFTER = "after";
    static final String OP = "op";

    private static final String SELECTED = "tailrace.selected";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Predicate<Struct> condition;
    private final Projection rows;
    private final Schema schema;

    EnvelopePlan(Schema from, TableRules rules, @Nullable Hasher hasher) {
        if (Labels.of(from, SELECTED) != null) {
            throw new DataException(
                    "Two Select transforms apply to this table, and the second would see what the first has left. Give it all its rules in one.");
        }
        Schema row = from.field(AFTER).schema();
        condition = rules.condition(row);
        rows = new Projection(row, rules, hasher);
        SchemaBuilder envelope = Projection.like(from).parameter(SELECTED, "true");
        from.fields().forEach(field -> envelope.field(field.name(), isImage(field) ? rows.schema : field.schema()));
        if (!rules.excludedNames().isEmpty()) {
            // By this, a sink erases the column from the deleted rows that it keeps.
            envelope.parameter(
                    CqlParameters.EXCLUDED, joined(Labels.of(from, CqlParameters.EXCLUDED), rules.excludedNames()));
        }
        schema = envelope.build();
    }

    private static boolean isImage(Field field) {
        return field.name().equals(BEFORE) || field.name().equals(AFTER);
    }

    private static String joined(@Nullable String json, Set<String> more) {
        try {
            Set<String> names = new TreeSet<>(more);
            JSON.readTree(json == null ? "[]" : json).forEach(name -> names.add(name.asText()));
            return JSON.writeValueAsString(names);
        } catch (JsonProcessingException e) {
            throw new DataException(
                    "An event's " + CqlParameters.EXCLUDED + " has an unknown form. Upgrade the plugin.", e);
        }
    }

    /** Null if the envelope has no such image, or its row is not selected. */
    @Nullable
    Struct selected(Struct envelope, String image) {
        Struct row = envelope.getStruct(image);
        return row != null && condition.test(row) ? row : null;
    }

    Struct with(Struct envelope, @Nullable Struct before, @Nullable Struct after, String op) {
        Struct result = new Struct(schema);
        for (Field field : envelope.schema().fields()) {
            result.put(
                    field.name(),
                    switch (field.name()) {
                        case BEFORE -> rows.of(before);
                        case AFTER -> rows.of(after);
                        case OP -> op;
                        default -> envelope.get(field);
                    });
        }
        return result;
    }
}
