package io.tailrace.sink.postgres.catalog;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RowShape;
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

    /** @param earlier what had the table's name before, if anything did */
    static KeyForm of(RowShape shape, @Nullable TargetLayout earlier) {
        String signature = KeySignatures.of(shape);
        String salt = earlier == null ? "" : earlier.hasKeyOf(shape) ? earlier.form().salt : signature;
        return new KeyForm(signature, salt, false);
    }

    public KeyForm signedBy(RowShape shape) {
        return signature != null ? this : new KeyForm(KeySignatures.of(shape), salt, lacksSpellings);
    }
}
