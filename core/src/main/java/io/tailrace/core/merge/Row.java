package io.tailrace.core.merge;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a write says of one row, or what all writes so far have said. A partition's static cells form a row too, with
 * no marker and no deletion.
 *
 * <p>{@link #merge} is commutative, associative and idempotent: that is what makes the pipeline <b>convergent</b> for
 * any order and any number of copies.
 *
 * @param marker what INSERT leaves, to keep the row alive with no live cell
 * @param columns by name, without key columns
 */
public record Row(@Nullable Cell marker, Deletion deletion, Map<String, ColumnData> columns) {
    public static final Row EMPTY = new Row(null, Deletion.NONE, Map.of());

    public boolean isEmpty() {
        return marker == null && deletion.isNone() && columns.isEmpty();
    }

    /** The result holds nothing that its own deletion hides. */
    public Row merge(Row other) {
        Deletion latest = deletion.merge(other.deletion);
        // Hidden data goes first, or a hidden counter shard could outlive its deletion inside a newer one.
        Row left = under(latest);
        Row right = other.under(latest);
        Map<String, ColumnData> merged = new HashMap<>(left.columns);
        right.columns.forEach((name, data) -> merged.merge(name, data, ColumnData::merge));
        return new Row(Cell.winner(left.marker, right.marker), latest, merged);
    }

    /** What is left under the deletion of a range or partition around the row. */
    public Row under(Deletion covering) {
        return covering.isNone() ? this : filter(CellFilter.newerThan(covering.timestamp()));
    }

    public Row filter(CellFilter sieve) {
        return new Row(marker == null ? null : marker.filter(sieve), deletion.filter(sieve), columns)
                .mapColumns((name, data) -> data.filter(sieve));
    }

    /** Replaces each column's data; null removes it. */
    public Row mapColumns(BiFunction<String, ColumnData, @Nullable ColumnData> change) {
        Map<String, ColumnData> changed = new HashMap<>();
        columns.forEach((name, data) -> {
            ColumnData result = change.apply(name, data);
            if (result != null) {
                changed.put(name, result);
            }
        });
        return new Row(marker, deletion, changed);
    }

    /** When the next live cell or marker expires, or {@link Cell#NEVER}. */
    public long nextExpiry(long now) {
        long next = marker == null ? Cell.NEVER : marker.nextExpiry(now);
        for (ColumnData data : columns.values()) {
            next = Math.min(next, data.nextExpiry(now));
        }
        return next;
    }

    /** The earliest second of deletion or expiry in it, past or future, or {@link Cell#NEVER}. */
    public long firstDeath() {
        long first = Math.min(deletion.second(), marker == null ? Cell.NEVER : marker.second());
        for (ColumnData data : columns.values()) {
            first = Math.min(first, data.firstDeath());
        }
        return first;
    }

    public long maxTimestamp() {
        long max = Math.max(deletion.timestamp(), marker == null ? Long.MIN_VALUE : marker.timestamp());
        for (ColumnData data : columns.values()) {
            max = Math.max(max, data.maxTimestamp());
        }
        return max;
    }

    /** Whether SELECT shows it: its marker or a cell in one of the columns is live. */
    public boolean isLive(Predicate<String> isColumn, long now) {
        if (marker != null && marker.isLive(now)) {
            return true;
        }
        for (Map.Entry<String, ColumnData> column : columns.entrySet()) {
            if (column.getValue().isLive(now) && isColumn.test(column.getKey())) {
                return true;
            }
        }
        return false;
    }
}
