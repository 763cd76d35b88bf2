package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row to write, as the text of each column.
 *
 * @param keyHash stands for the table and the key in the record of deletes
 * @param spelling see {@code KeySpelling.exact}
 * @param cells the key's columns, then, unless it is to be deleted, the other written ones and the mode's marks
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
public record EncodedRow(
        SinkEvent event,
        boolean toDelete,
        byte[] keyHash,
        @Nullable String spelling,
        List<@Nullable String> cells) {}
