package io.tailrace.sink.iceberg.values;

import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A row or a struct for Iceberg's writers. One that is shorter than its type ends in nulls, as a user type from before it grew. */
public final class Cells implements StructLike {
    private final @Nullable Object[] values;

    public Cells(int size) {
        values = new Object[size];
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> type) {
        return position < values.length ? type.cast(values[position]) : null;
    }

    @Override
    public <T> void set(int position, @Nullable T value) {
        values[position] = value;
    }
}
