package io.tailrace.sink.elasticsearch.documents;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Field;

/**
 * Tells apart the tables that have had one name. Those whose keys are alike have a row's events in one partition, in order.
 * The events of others interleave, and their ids may be the same, as for {@code 1} and {@code '1'}.
 */
public record KeyDefinition(String types, long definedAt) {
    public static KeyDefinition of(SinkEvent event) {
        List<Field> parts = event.key().schema().fields();
        String types = parts.stream()
                .map(part -> get(part, CqlParameters.KIND, "") + " " + get(part, CqlParameters.TYPE, ""))
                .collect(Collectors.joining(", "));
        return new KeyDefinition(types, Long.parseLong(get(parts.get(0), CqlParameters.DEFINED_AT, "0")));
    }

    private static String get(Field part, String parameter, String absent) {
        return Objects.requireNonNullElse(SchemaParameters.get(part.schema(), parameter), absent);
    }

    /** Whether this is the key of a later table, whose rows must not meet the other's. */
    public boolean supersedes(KeyDefinition other) {
        return !other.types.isEmpty() && !types.equals(other.types) && definedAt > other.definedAt;
    }
}
