package io.tailrace.oracle;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.data.GettableByIndex;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.protocol.internal.util.Bytes;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One text for each CQL value, close to its literal, so that equal values have equal texts whichever side they came
 * from. It takes the driver's Java types, and uses none of Tailrace's codecs: a mistake in those cannot cancel out.
 */
final class Literals {
    private Literals() {}

    /** What Postgres should hold for a value of this column. */
    static String inPostgres(TableContents.Column column, @Nullable Object value) {
        DataType type = column.type();
        DataType element = type instanceof ContainerType container ? container.getElementType() : type;
        boolean isJsonb = element instanceof ContainerType
                || element instanceof MapType
                || element instanceof TupleType
                || element instanceof UserDefinedType;
        return text(type, value, isJsonb || column.isKey() ? UnaryOperator.identity() : Literals::toMicroseconds);
    }

    static String exact(DataType type, @Nullable Object value) {
        return text(type, value, UnaryOperator.identity());
    }

    /** Postgres's time and interval stop at microseconds. */
    private static Object toMicroseconds(Object value) {
        if (value instanceof CqlDuration span) {
            return CqlDuration.newInstance(
                    span.getMonths(), span.getDays(), Math.floorDiv(span.getNanoseconds(), 1000L) * 1000);
        }
        return value instanceof LocalTime time ? time.truncatedTo(ChronoUnit.MICROS) : value;
    }

    private static String text(DataType type, @Nullable Object value, UnaryOperator<Object> stored) {
        if (value == null) {
            return "null";
        }
        List<String> parts = new ArrayList<>();
        if (type instanceof ContainerType container) {
            ((Iterable<?>) value).forEach(element -> parts.add(text(container.getElementType(), element, stored)));
            return type instanceof SetType ? join("{", parts, "}") : join("[", parts, "]");
        }
        if (type instanceof MapType map) {
            ((Map<?, ?>) value)
                    .forEach((key, entry) -> parts.add(
                            text(map.getKeyType(), key, stored) + ": " + text(map.getValueType(), entry, stored)));
            // jsonb does not keep the order of keys.
            return join("{", parts.stream().sorted().toList(), "}");
        }
        if (type instanceof TupleType tuple) {
            for (DataType fieldType : tuple.getComponentTypes()) {
                parts.add(text(fieldType, field(value, parts.size()), stored));
            }
            return join("(", parts, ")");
        }
        if (type instanceof UserDefinedType user) {
            for (int i = 0; i < user.getFieldTypes().size(); i++) {
                String name = user.getFieldNames().get(i).asCql(true);
                parts.add(name + ": " + text(user.getFieldTypes().get(i), field(value, i), stored));
            }
            return join("{", parts, "}");
        }
        return scalar(stored.apply(value));
    }

    private static @Nullable Object field(Object fields, int index) {
        if (fields instanceof GettableByIndex row) {
            return row.isNull(index) ? null : row.getObject(index);
        }
        return ((List<?>) fields).get(index);
    }

    private static String scalar(Object value) {
        if (value instanceof String text) {
            return "'" + text.replace("'", "''") + "'";
        }
        if (value instanceof BigDecimal number) {
            BigDecimal shortest = number.stripTrailingZeros();
            return Math.abs((long) shortest.scale()) < 40 ? shortest.toPlainString() : shortest.toString();
        }
        if (value instanceof Float || value instanceof Double) {
            // Postgres has no negative zero in JSON.
            return ((Number) value).doubleValue() == 0 ? "0.0" : value.toString();
        }
        if (value instanceof ByteBuffer bytes) {
            return Bytes.toHexString(bytes);
        }
        if (value instanceof CqlDuration span) {
            return span.getMonths() + "mo" + span.getDays() + "d" + span.getNanoseconds() + "ns";
        }
        return value instanceof InetAddress address ? address.getHostAddress() : value.toString();
    }

    private static String join(String opening, List<String> parts, String closing) {
        return opening + String.join(", ", parts) + closing;
    }
}
