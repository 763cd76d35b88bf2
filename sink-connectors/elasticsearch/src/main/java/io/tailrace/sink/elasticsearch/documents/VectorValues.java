package io.tailrace.sink.elasticsearch.documents;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The values of a vector column in one batch.
 *
 * @param size of those that a dense vector can index; 0 if there are none
 * @param hasUnindexable whether there are others
 */
public record VectorValues(int size, boolean hasUnindexable) {
    private static final int MAX_DIMENSIONS = 4096;
    /** The server adds the squares as floats. This leaves room for its rounding. */
    private static final double MAX_SQUARED_LENGTH = 3e38;

    static VectorValues of(SourceColumn column, List<SinkEvent> events) {
        int size = 0;
        boolean hasUnindexable = false;
        for (SinkEvent event : events) {
            List<?> vector = in(event, column);
            if (vector != null && fits(vector)) {
                size = vector.size();
            } else if (vector != null) {
                hasUnindexable = true;
            }
        }
        return new VectorValues(size, hasUnindexable);
    }

    static boolean isUnindexable(SinkEvent event, SourceColumn column) {
        List<?> vector = in(event, column);
        return vector != null && !fits(vector);
    }

    private static @Nullable List<?> in(SinkEvent event, SourceColumn column) {
        Struct row = event.after();
        return row == null ? null : (List<?>) row.get(column.field());
    }

    private static boolean fits(List<?> vector) {
        double squares = 0;
        for (Object element : vector) {
            double value = element instanceof Float number ? number.doubleValue() : Double.NaN;
            squares += value * value;
        }
        return !vector.isEmpty() && vector.size() <= MAX_DIMENSIONS && squares < MAX_SQUARED_LENGTH;
    }
}
