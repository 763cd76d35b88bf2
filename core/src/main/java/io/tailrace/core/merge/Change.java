package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One piece of a write to one partition. It is <b>lossless</b>: it holds all that the merge needs. */
public sealed interface Change {
    PartitionKey key();

    long maxTimestamp();

    /**
     * A write to a row, to the partition's static columns, or to both.
     *
     * @param clustering null when only static columns are written; empty in a table without clustering columns
     */
    record RowChange(PartitionKey key, @Nullable List<ByteString> clustering, Row row, Row statics) implements Change {
        @Override
        public long maxTimestamp() {
            return statics.isEmpty() ? row.maxTimestamp() : Math.max(row.maxTimestamp(), statics.maxTimestamp());
        }

        /** Changes that merge to this one: the marker and the deletion, then each column by itself. */
        public List<Change> byColumn() {
            List<Change> pieces = new ArrayList<>();
            if (row.marker() != null || !row.deletion().isNone()) {
                pieces.add(new RowChange(key, clustering, new Row(row.marker(), row.deletion(), Map.of()), Row.EMPTY));
            }
            row.columns()
                    .forEach((name, data) -> pieces.add(new RowChange(
                            key, clustering, new Row(null, Deletion.NONE, Map.of(name, data)), Row.EMPTY)));
            statics.columns()
                    .forEach((name, data) -> pieces.add(
                            new RowChange(key, null, Row.EMPTY, new Row(null, Deletion.NONE, Map.of(name, data)))));
            return pieces;
        }
    }

    /** The bounds are in clustering order, so with a descending column the start holds the greater value. */
    record RangeDeletion(PartitionKey key, Bound start, Bound end, Deletion deletion) implements Change {
        @Override
        public long maxTimestamp() {
            return deletion.timestamp();
        }

        /** The lowest {@link SortKey} in the range. */
        public ByteString from(List<Column> clustering) {
            return start.inclusive() || start.prefix().isEmpty()
                    ? SortKey.ofClustering(clustering, start.prefix())
                    : SortKey.afterClustering(clustering, start.prefix());
        }

        /** The lowest {@link SortKey} beyond the range. */
        public ByteString until(List<Column> clustering) {
            return end.inclusive() || end.prefix().isEmpty()
                    ? SortKey.afterClustering(clustering, end.prefix())
                    : SortKey.ofClustering(clustering, end.prefix());
        }
    }

    record PartitionDeletion(PartitionKey key, Deletion deletion) implements Change {
        @Override
        public long maxTimestamp() {
            return deletion.timestamp();
        }
    }

    /** @param prefix values of the first clustering columns; empty where the range is open */
    record Bound(List<ByteString> prefix, boolean inclusive) {}
}
