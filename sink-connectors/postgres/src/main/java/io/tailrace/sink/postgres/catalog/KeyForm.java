package io.tailrace.sink.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.ValueType;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What tells a table's keys from those of an earlier or later Cassandra table of its name.
 *
 * @param signature of the key's kinds and CQL types; null in a layout of format 1, which has only the Postgres types
 * @param salt keeps the deletes on record for one form of key from hiding the rows of another
 * @param lacksSpellings whether rows may have been written without a {@link KeySpelling} that they needed
 */
public record KeyForm(@Nullable String signature, String salt, boolean lacksSpellings) {
    static final KeyForm OF_FORMAT_1 = new KeyForm(null, "", true);

    private static final int SIGNATURE_DIGITS = 8;

    /** No change to a table alters it: names are left out, and so are the fields of a user type. */
    public static String signatureOf(RowShape shape) {
        String key = shape.key().stream()
                .map(column -> (column.inPartitionKey() ? "p " : "c ") + describe(column.schema()))
                .collect(joining(","));
        return Hashes.hex(key, SIGNATURE_DIGITS);
    }

    /** @param earlier what had the table's name before, if anything did */
    static KeyForm of(RowShape shape, @Nullable TargetLayout earlier) {
        String signature = signatureOf(shape);
        String salt = earlier == null ? "" : earlier.hasKeyOf(shape) ? earlier.form().salt : signature;
        return new KeyForm(signature, salt, false);
    }

    public KeyForm signedBy(RowShape shape) {
        return signature != null ? this : new KeyForm(signatureOf(shape), salt, lacksSpellings);
    }

    private static String describe(Schema schema) {
        ValueType type = ValueType.of(schema);
        return switch (type) {
            case TEXT, UDT -> type.name();
            case LIST -> label(schema) + "<" + describe(schema.valueSchema()) + ">";
            case MAP -> "map<" + describe(schema.keySchema()) + "," + describe(schema.valueSchema()) + ">";
            case TUPLE ->
                schema.fields().stream().map(field -> describe(field.schema())).collect(joining(",", "(", ")"));
            default -> label(schema);
        };
    }

    public static String label(Schema schema) {
        return String.valueOf(schema.parameters().get(CqlParameters.TYPE));
    }
}
