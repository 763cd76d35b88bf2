package io.tailrace.sink.iceberg.layout;

import static java.util.Objects.requireNonNull;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.iceberg.layout.FieldLayout.Absence;
import io.tailrace.sink.iceberg.layout.FieldLayout.Column;
import io.tailrace.sink.iceberg.layout.FieldLayout.Header;
import io.tailrace.sink.iceberg.values.IcebergTypes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Works out what an event's definition changes in a layout, and where its columns go. Old and new definitions interleave, so the
 * later one wins, whichever comes first.
 */
final class LayoutChange {
    Header header;
    final Map<Integer, Column> columns;
    final Map<Integer, Type> types = new HashMap<>();
    final Map<String, Absence> absences;

    /** The field id of each of the event's columns that is to be written, by its Cassandra name. */
    final Map<String, Integer> targets = new HashMap<>();

    int lastId;

    private final boolean keepsOldRows;

    /** Iceberg's readers fail on a partition field whose column has gone, even in an earlier spec. */
    private final Set<Integer> partitionSources = new HashSet<>();

    LayoutChange(FieldLayout layout, boolean keepsOldRows) {
        this.keepsOldRows = keepsOldRows;
        header = layout.header;
        columns = new LinkedHashMap<>(layout.columns);
        absences = new HashMap<>(layout.absences);
        lastId = layout.table().lastColumnId();
        layout.table().schema().columns().forEach(field -> types.put(field.fieldId(), field.type()));
        layout.table().specs().forEach(spec -> spec.fields().forEach(field -> partitionSources.add(field.sourceId())));
    }

    /** Returns false for an event of an earlier table with another key, which changes nothing and is not written. */
    boolean follow(SinkEvent event, boolean needsSpelling) {
        RowShape shape = event.shape();
        String key = KeySignatures.of(shape);
        long keyDefinedAt =
                shape.key().stream().mapToLong(SourceColumn::definedAt).max().orElseThrow();
        String tableId = Objects.requireNonNullElse(
                SchemaParameters.get(event.record().valueSchema(), CqlParameters.TABLE_ID), "");
        boolean isOtherKey = !key.equals(header.key());
        if (keyDefinedAt > header.keyDefinedAt()) {
            boolean isRemade = isOtherKey
                    || !(tableId.equals(header.tableId()) || header.tableId().isEmpty());
            long madeAt = isRemade
                    ? shape.columns().stream()
                            .mapToLong(SourceColumn::definedAt)
                            .min()
                            .orElseThrow()
                    : header.madeAt();
            header = new Header(header.source(), header.history(), key, keyDefinedAt, tableId, madeAt);
            if (isOtherKey) {
                columns.replaceAll((id, held) ->
                        held.key() >= 0 ? new Column(held.name(), FieldLayout.NO_KEY, Long.MIN_VALUE) : held);
            }
        } else if (isOtherKey) {
            return false;
        }
        for (int position = 0; position < shape.key().size(); position++) {
            int wanted = position;
            place(shape.key().get(position), position, held -> held.key() == wanted);
        }
        followAbsences(shape, event.version());
        for (SourceColumn column : shape.values()) {
            if (!isGone(column.name(), column.definedAt())
                    && event.version() > absence(column.name()).excludedAt()) {
                place(
                        column,
                        FieldLayout.NO_KEY,
                        held -> held.key() == FieldLayout.NO_KEY
                                && held.name().equals(column.name())
                                && !isGone(held.name(), held.definedAt()));
            }
        }
        addOwnColumns(needsSpelling);
        return true;
    }

    private void followAbsences(RowShape shape, long version) {
        shape.dropped().forEach((name, time) -> {
            Absence known = absence(name);
            absences.put(name, new Absence(Math.max(time, known.droppedAt()), known.excludedAt(), known.returnedAt()));
        });
        remove(held -> isGone(held.name(), held.definedAt()));
        // In a plain mirror, each row loses an excluded column by an event of its own.
        if (keepsOldRows) {
            shape.excluded().forEach(name -> exclude(name, version));
            for (SourceColumn column : shape.values()) {
                Absence known = absence(column.name());
                if (known.excludedAt() > known.returnedAt() && version > known.excludedAt()) {
                    absences.put(column.name(), new Absence(known.droppedAt(), known.excludedAt(), version));
                }
            }
        }
    }

    private void exclude(String name, long version) {
        Absence known = absence(name);
        if (version > known.returnedAt() && known.returnedAt() >= known.excludedAt()) {
            absences.put(name, new Absence(known.droppedAt(), version, known.returnedAt()));
            if (!remove(held -> held.name().equals(name))) {
                throw new TableBlockedException("The column " + name
                        + " is excluded, and cannot be erased from a table that has been partitioned by it."
                        + " Copy the rows that you need, and drop the table.");
            }
        }
    }

    private Absence absence(String name) {
        return absences.getOrDefault(name, Absence.NONE);
    }

    private boolean isGone(String name, long definedAt) {
        return !keepsOldRows && (definedAt <= absence(name).droppedAt() || definedAt < header.madeAt());
    }

    /** Returns whether all of them could go. */
    private boolean remove(Predicate<Column> which) {
        Predicate<Column> isValue = held -> held.key() == FieldLayout.NO_KEY && which.test(held);
        columns.entrySet().removeIf(held -> isValue.test(held.getValue()) && !partitionSources.contains(held.getKey()));
        return columns.values().stream().noneMatch(isValue);
    }

    /** In the field that it has had, or else in a new one. */
    private void place(SourceColumn column, int key, Predicate<Column> isSame) {
        Type wanted = IcebergTypes.of(column.schema());
        Column stated = new Column(column.name(), key, column.definedAt());
        for (Map.Entry<Integer, Column> held : columns.entrySet()) {
            Type type = requireNonNull(types.get(held.getKey()));
            if (isSame.test(held.getValue()) && IcebergTypes.fits(type, wanted)) {
                boolean isNewer = column.definedAt() > held.getValue().definedAt();
                types.put(held.getKey(), IcebergTypes.widen(type, wanted, isNewer, () -> ++lastId));
                held.setValue(isNewer ? stated : held.getValue());
                targets.put(column.name(), held.getKey());
                return;
            }
        }
        // Only someone else's change to a key column's type leaves one behind.
        columns.replaceAll((id, held) ->
                key >= 0 && held.key() == key ? new Column(held.name(), FieldLayout.NO_KEY, Long.MIN_VALUE) : held);
        targets.put(column.name(), add(stated, () -> IcebergTypes.of(column.schema(), () -> ++lastId)));
    }

    private int add(Column column, Supplier<Type> type) {
        int id = ++lastId;
        columns.put(id, column);
        types.put(id, type.get());
        return id;
    }

    private void addOwnColumns(boolean needsSpelling) {
        if (needsSpelling) {
            addOwn(FieldLayout.SPELLING, Types.StringType.get());
        }
        if (header.history()) {
            addOwn(FieldLayout.ROW_VERSION, Types.LongType.get());
            addOwn(FieldLayout.OP, Types.StringType.get());
            addOwn(FieldLayout.CAUSE, Types.StringType.get());
            addOwn(FieldLayout.WRITE_TIME, Types.LongType.get());
        }
    }

    private void addOwn(String name, Type type) {
        Column own = new Column(name, FieldLayout.OWN, 0);
        if (!columns.containsValue(own)) {
            add(own, () -> type);
        }
    }
}
