package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.ConnectValues;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.ValueType;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Keeps apart the keys that Cassandra tells apart and Postgres takes for equal: {@code 1.0} and {@code 1.00}, {@code 7000}
 * and {@code 7E+3}, {@code 0.0} and {@code -0.0}. A table that meets such keys gains a column in its key. It holds the
 * doubtful parts as Postgres prints them, or, where that would lose the difference, a JSON array of their exact texts.
 */
public final class KeySpelling {
    private KeySpelling() {}

    /** Whether Postgres would print the key as it prints another. */
    public static boolean isLost(SinkEvent event) {
        for (Field field : event.key().schema().fields()) {
            if (isLost(event, field)) {
                return true;
            }
        }
        return false;
    }

    /** With a null for each part that Postgres both prints and compares faithfully. Null if it prints all faithfully. */
    public static @Nullable String exact(SinkEvent event) {
        if (!isLost(event)) {
            return null;
        }
        ArrayNode parts = JsonNodeFactory.instance.arrayNode();
        for (Field field : event.key().schema().fields()) {
            boolean isDoubtful = isLost(event, field)
                    || TargetLayout.keyColumn(event.shape().key().get(field.index()))
                            .matchedAsText();
            parts.add(
                    isDoubtful ? CanonicalJson.text(field.schema(), event.key().get(field)) : null);
        }
        return parts.toString();
    }

    /** For a column of text: a number, or an array of them, with the bits of each unusual NaN. Null if it has none. */
    public static @Nullable String withNaNBits(SinkEvent event, Field field) {
        return isLost(event, field) && PostgresTypes.type(field.schema(), true).matches("(real|double).*")
                ? String.valueOf(CanonicalJson.text(field.schema(), event.key().get(field)))
                        .replace('[', '{')
                        .replace(']', '}')
                : null;
    }

    /** In SQL. Its text starts with a parenthesis, so it is never an {@link #exact} one. */
    public static String printed(List<Column> key, Function<Column, String> value) {
        return key.stream().filter(Column::matchedAsText).map(value).collect(joining(", ", "ROW(", ")::text"));
    }

    private static boolean isLost(SinkEvent event, Field field) {
        Object value = event.key().get(field);
        if (value == null || value instanceof Integer || value instanceof Long || value instanceof String) {
            return false;
        }
        boolean byBytes = event.shape().key().get(field.index()).inPartitionKey();
        return isLost(
                field.schema(),
                value,
                byBytes,
                PostgresTypes.type(field.schema(), true).equals("jsonb"));
    }

    /** Only a partition key is compared by its bytes. The keys of a map are strings in jsonb, and lose nothing. */
    private static boolean isLost(Schema schema, @Nullable Object value, boolean byBytes, boolean inJson) {
        if (value == null) {
            return false;
        }
        return switch (ValueType.of(schema)) {
            case DECIMAL -> byBytes && ConnectValues.decimal(value).scale() < 0;
            case FLOAT, DOUBLE ->
                inJson
                        ? Double.compare(((Number) value).doubleValue(), -0.0) == 0
                        : byBytes && ConnectValues.unusualNaNBits(value) != null;
            case LIST ->
                ((List<?>) value).stream().anyMatch(part -> isLost(schema.valueSchema(), part, byBytes, inJson));
            case MAP ->
                ((Map<?, ?>) value)
                        .values().stream().anyMatch(part -> isLost(schema.valueSchema(), part, byBytes, true));
            case TUPLE, UDT ->
                schema.fields().stream()
                        .anyMatch(field -> isLost(field.schema(), ((Struct) value).get(field), byBytes, true));
            default -> false;
        };
    }
}
