package io.tailrace.sink.iceberg.values;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.ConnectValues;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.ValueType;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the key of the events of one key schema. */
public final class KeyEncoder {
    private final List<Field> fields;
    private final List<ValueEncoder> encoders;
    private final List<Field> spelt;

    public KeyEncoder(Schema key) {
        fields = key.fields();
        encoders = fields.stream().map(field -> ValueEncoder.of(field.schema())).toList();
        spelt = fields.stream()
                .filter(field ->
                        CqlParameters.PARTITION_KEY.equals(SchemaParameters.get(field.schema(), CqlParameters.KIND)))
                .filter(field -> switch (ValueType.of(field.schema())) {
                    case FLOAT, DOUBLE, LIST, MAP, TUPLE, UDT -> true;
                    default -> false;
                })
                .toList();
    }

    /** The key's values, and then its spelling, as a table's key columns have them. */
    public Cells encode(SinkEvent event) {
        Cells cells = new Cells(fields.size() + 1);
        for (int i = 0; i < fields.size(); i++) {
            try {
                cells.set(i, encoders.get(i).encode(event.key().get(fields.get(i))));
            } catch (RejectedRowException e) {
                throw e.inColumn(event.shape().key().get(i).name());
            }
        }
        for (Field field : spelt) {
            if (hasTwin(field.schema(), event.key().get(field))) {
                cells.set(fields.size(), KeyParts.format(event.keyParts()));
            }
        }
        return cells;
    }

    /**
     * Cassandra compares partition keys by their bytes. So another key can have the same Iceberg value: a NaN with other bits, or a
     * user type from before it gained a field.
     */
    private static boolean hasTwin(Schema schema, @Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().anyMatch(element -> hasTwin(schema.valueSchema(), element));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .anyMatch(entry -> hasTwin(schema.keySchema(), entry.getKey())
                            || hasTwin(schema.valueSchema(), entry.getValue()));
        }
        if (value instanceof Struct struct) {
            List<Field> parts = schema.fields();
            return (struct.get(parts.get(parts.size() - 1)) == null && ValueType.of(schema) == ValueType.UDT)
                    || parts.stream().anyMatch(part -> hasTwin(part.schema(), struct.get(part)));
        }
        return value != null && ConnectValues.unusualNaNBits(value) != null;
    }
}
