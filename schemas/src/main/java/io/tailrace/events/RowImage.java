package io.tailrace.events;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.types.Column;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row as SELECT shows it.
 *
 * @param clustering null for a static-only row
 * @param values the other columns that are not null, by name, in CQL's encoding
 */
public record RowImage(PartitionKey key, @Nullable List<ByteString> clustering, Map<String, ByteString> values) {
    /** What tells the row from others: itself without values. */
    public RowImage keyOnly() {
        return new RowImage(key, clustering, Map.of());
    }

    public @Nullable ByteString valueOf(Column column) {
        return switch (column.kind()) {
            case PARTITION_KEY -> key.components().get(column.position());
            case CLUSTERING -> clustering == null ? null : clustering.get(column.position());
            case STATIC, REGULAR -> values.get(column.name());
        };
    }
}
