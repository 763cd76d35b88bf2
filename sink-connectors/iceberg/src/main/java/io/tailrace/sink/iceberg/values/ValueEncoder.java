package io.tailrace.sink.iceberg.values;

import io.tailrace.sink.common.rows.ConnectValues;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.ValueType;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns a Connect value into the form in which Iceberg's internal readers and writers have it. */
public interface ValueEncoder {
    /** @throws RejectedRowException if Iceberg cannot hold it */
    Object ofPresent(Object value);

    default @Nullable Object encode(@Nullable Object value) {
        return value == null ? null : ofPresent(value);
    }

    static ValueEncoder of(Schema cql) {
        return switch (ValueType.of(cql)) {
            case TEXT, INET, INT, BIGINT, TIME, FLOAT, DOUBLE, BOOLEAN -> value -> value;
            case TINYINT, SMALLINT -> value -> ((Number) value).intValue();
            case DECIMAL -> value -> ConnectValues.decimal(value).toString();
            case BLOB -> value -> ByteBuffer.wrap(ConnectValues.bytes(value));
            case UUID -> value -> UUID.fromString((String) value);
            case TIMESTAMP -> value -> micros(ConnectValues.timestamp(value).toEpochMilli());
            case DATE -> value -> Math.toIntExact(ConnectValues.date(value).toEpochDay());
            case DURATION -> struct(cql, field -> value -> value);
            case TUPLE, UDT -> struct(cql, field -> of(field.schema()));
            case LIST -> list(of(cql.valueSchema()));
            case MAP -> map(of(cql.keySchema()), of(cql.valueSchema()));
        };
    }

    /** Cassandra's two ends often mean "never". They become what DuckDB reads as infinity, and no other time can be. */
    private static long micros(long millis) {
        if (millis == Long.MAX_VALUE || millis == Long.MIN_VALUE) {
            return Long.signum(millis) * Long.MAX_VALUE;
        }
        if (Math.abs(millis) > Long.MAX_VALUE / 1000) {
            throw new RejectedRowException(
                    "it holds a timestamp that is more than 292,000 years from 1970. Correct it in Cassandra.");
        }
        return millis * 1000;
    }

    private static ValueEncoder struct(Schema cql, Function<Field, ValueEncoder> encoderOf) {
        List<Field> fields = cql.fields();
        List<ValueEncoder> encoders = fields.stream().map(encoderOf).toList();
        return value -> {
            Cells cells = new Cells(fields.size());
            for (int i = 0; i < fields.size(); i++) {
                cells.set(i, encoders.get(i).encode(((Struct) value).get(fields.get(i))));
            }
            return cells;
        };
    }

    private static ValueEncoder list(ValueEncoder elements) {
        return value -> ((List<?>) value).stream().map(elements::encode).toList();
    }

    private static ValueEncoder map(ValueEncoder keys, ValueEncoder values) {
        return value -> {
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            ((Map<?, ?>) value).forEach((key, held) -> {
                if (key == null) {
                    throw new RejectedRowException(
                            "it holds a map with an empty key, which would be null. Remove that key in Cassandra.");
                }
                map.put(keys.ofPresent(key), values.encode(held));
            });
            return map;
        };
    }
}
