package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.SortKey;
import io.tailrace.events.Withheld;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One generation of a table under its merged definition, and how its rows look to SELECT.
 *
 * <p>Its slot stands for it in keys, so that a new generation can be filled beside an old one.
 */
public final class StoredTable {
    /** See {@code Tables}. The order is stored. */
    public enum Role {
        LIVE,
        /** Merges changes, and emits nothing. */
        SHADOW,
        RETIRED,
        /** Stands for a live generation whose state was lost. It takes no changes. */
        SEEDED,
        /** Its table was retired by command: its data is deleted, and sinks are told nothing. */
        FORGOTTEN
    }

    private final int slot;
    private final Role role;
    private final long generation;
    private final TableDefinition definition;
    private final int partitionKeySize;
    private final List<Column> clustering;
    private final Map<String, CqlType> shownTypes = new HashMap<>();
    private final Map<String, CqlType> returned = new HashMap<>();
    private final Set<String> columnNames = new HashSet<>();
    private final Map<String, Long> shapes = new HashMap<>();
    private final long keyShape;

    public StoredTable(int slot, Role role, long generation, TableDefinition definition) {
        this.slot = slot;
        this.role = role;
        this.generation = generation;
        this.definition = definition;
        this.partitionKeySize = definition.columns(Column.Kind.PARTITION_KEY).size();
        this.clustering = definition.columns(Column.Kind.CLUSTERING);
        this.keyShape =
                definition.primaryKey().stream().mapToLong(StoredTable::shapeOf).sum();
        definition.columns().stream().filter(column -> !column.isKey()).forEach(column -> {
            columnNames.add(column.name());
            columnNames.add(Withheld.nameOf(column.name()));
            if (definition.dropped().stream().anyMatch(drop -> drop.name().equals(column.name()))) {
                returned.put(column.name(), column.type());
            }
        });
        definition.visibleColumns().stream().filter(column -> !column.isKey()).forEach(column -> {
            shownTypes.put(column.name(), column.type());
            shownTypes.put(Withheld.nameOf(column.name()), NativeType.BLOB);
            shapes.put(column.name(), shapeOf(column));
        });
    }

    public int slot() {
        return slot;
    }

    public Role role() {
        return role;
    }

    public boolean takesChanges() {
        return (role == Role.LIVE || role == Role.SHADOW) && !Generation.isDropped(generation);
    }

    /** Whether it holds the same rows as the other, with no TRUNCATE or DROP in between. */
    public boolean continues(StoredTable earlier) {
        return definition.id().equals(earlier.definition.id()) && !Generation.isReset(earlier.generation, generation);
    }

    public Span dataKeys() {
        return new Span(StoreKeys.dataOf(slot), StoreKeys.endOf(StoreKeys.dataOf(slot)));
    }

    /** @param values of the clustering columns; null for the static-only row */
    public ByteString rowKey(PartitionKey key, @Nullable List<ByteString> values) {
        ByteString partition = StoreKeys.partition(slot, key.raw());
        return values == null
                ? StoreKeys.within(partition, StoreKeys.Kind.STATIC_ROW, ByteString.EMPTY)
                : StoreKeys.within(partition, StoreKeys.Kind.ROW, SortKey.ofClustering(clustering, values));
    }

    public long generation() {
        return generation;
    }

    public TableDefinition definition() {
        return definition;
    }

    public TableName name() {
        return definition.name();
    }

    public List<Column> clustering() {
        return clustering;
    }

    public PartitionKey partitionKey(ByteString raw) {
        return DamagedStateException.unlessReadable("a partition key", () -> PartitionKey.parse(raw, partitionKeySize));
    }

    public Row merge(Row stored, Row written) {
        return withoutMisfits(stored).merge(withoutMisfits(written));
    }

    /** The row without what the definition hides. */
    public Row clean(Row row) {
        return Withheld.settle(definition.conceal(withoutMisfits(definition.withoutDropped(row))), definition);
    }

    /** A cell from a fast clock outlives its column's drop, and the name may come back with another kind of cells. */
    private Row withoutMisfits(Row row) {
        return returned.isEmpty()
                ? row
                : row.mapColumns((name, data) -> {
                    CqlType type = returned.get(name);
                    return type == null || type.isMultiCell() == data instanceof Elements ? data : null;
                });
    }

    public boolean isLive(Row row, long now) {
        return row.isLive(columnNames::contains, now);
    }

    /** The values that SELECT shows of the row, and the marks of those that are {@link Withheld}. */
    public Map<String, ByteString> values(Row row, long now) {
        Map<String, ByteString> values = new HashMap<>();
        row.columns().forEach((name, data) -> {
            CqlType type = shownTypes.get(name);
            ByteString value = type == null ? null : data.read(type, now);
            if (value != null) {
                values.put(name, value);
            }
        });
        return values;
    }

    /**
     * A hash, always odd, of the names and types under which a row with these columns is shown. It tells that an emitted row
     * is out of date although no value changed: a column was dropped, or it or a field in it renamed.
     */
    public long shape(Set<String> columns) {
        long shape = keyShape;
        for (String column : columns) {
            shape += shapes.getOrDefault(column, 0L);
        }
        return shape | 1;
    }

    /** Whether a value that the other shows in a column can be shown here. */
    public boolean showsLike(StoredTable other, String column) {
        CqlType type = shownTypes.get(column);
        CqlType theirs = other.shownTypes.get(column);
        return type != null && theirs != null && type.toCql().equals(theirs.toCql());
    }

    /** Whether rows emitted under the earlier definition can look different now. A new column alone changes none. */
    public boolean showsRowsUnlike(StoredTable earlier) {
        return keyShape != earlier.keyShape
                || !shapes.entrySet().containsAll(earlier.shapes.entrySet())
                || !definition.dropped().equals(earlier.definition.dropped())
                || definition.dropped().stream()
                        .anyMatch(drop ->
                                columnNames.contains(drop.name()) && !earlier.columnNames.contains(drop.name()));
    }

    private static long shapeOf(Column column) {
        String text = column.name() + '\0' + column.position() + '\0' + spell(column.type());
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
    }

    private static String spell(CqlType type) {
        String fields = type instanceof CqlType.UserType user ? String.join("\0", user.fieldNames()) : "";
        return type.toCql()
                + fields
                + type.parts().stream().map(StoredTable::spell).toList();
    }
}
