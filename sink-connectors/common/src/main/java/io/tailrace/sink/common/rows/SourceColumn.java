package io.tailrace.sink.common.rows;

import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * A column as one event's schema has it.
 *
 * @param name the real CQL name
 * @param definedAt orders the definitions of a column, in microseconds; it is later than any drop that they follow
 */
public record SourceColumn(String name, Field field, boolean inPartitionKey, long definedAt) {
    public Schema schema() {
        return field.schema();
    }
}
