package io.tailrace.reconciler.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A table {@code (p, c, s static, v, w)} of ints, and changes to it. */
public final class Writes {
    public static final TableDefinition TABLE = table(false);

    private Writes() {}

    static TableDefinition table(boolean descending) {
        return new TableDefinition(
                new TableName("k", "t"),
                new UUID(1, 1),
                List.of(
                        new Column("p", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                        new Column("c", NativeType.INT, Column.Kind.CLUSTERING, 0, descending, 1),
                        new Column("s", NativeType.INT, Column.Kind.STATIC, -1, false, 1),
                        new Column("v", NativeType.INT, Column.Kind.REGULAR, -1, false, 1),
                        new Column("w", NativeType.INT, Column.Kind.REGULAR, -1, false, 1)),
                List.of(),
                Set.of(),
                0,
                1);
    }

    public static PartitionKey key(int p) {
        return PartitionKey.of(List.of(ByteString.ofInt(p)));
    }

    public static Cell live(long timestamp, int value) {
        return Cell.live(timestamp, ByteString.ofInt(value));
    }

    static Cell expiring(long timestamp, int ttl, int value) {
        return new Cell(timestamp, ttl, Rig.START + ttl, ByteString.ofInt(value));
    }

    static Row cells(String column, Cell cell) {
        return new Row(null, Deletion.NONE, Map.of(column, cell));
    }

    public static Change update(int p, int c, String column, Cell cell) {
        return new Change.RowChange(key(p), List.of(ByteString.ofInt(c)), cells(column, cell), Row.EMPTY);
    }

    static Change setStatic(int p, Cell cell) {
        return new Change.RowChange(key(p), null, Row.EMPTY, cells("s", cell));
    }

    public static Change deletePartition(int p, long timestamp) {
        return new Change.PartitionDeletion(key(p), new Deletion(timestamp, Rig.START));
    }

    /** Both bounds are inclusive; null is open. */
    static Change deleteRange(int p, Integer first, Integer last, long timestamp) {
        return new Change.RangeDeletion(
                key(p), bound(first, true), bound(last, true), new Deletion(timestamp, Rig.START));
    }

    static Change.Bound bound(Integer c, boolean inclusive) {
        return new Change.Bound(c == null ? List.of() : List.of(ByteString.ofInt(c)), inclusive);
    }
}
